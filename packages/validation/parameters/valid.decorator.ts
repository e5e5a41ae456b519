import { McpMetadata, RequiresModule } from '../../core/index.js';
import { McpDecoratorError } from '../../extend/index.js';
import { McpValidationModule } from '../validation.module.js';
import { ParameterRules, VALID } from './parameter-rules.js';

const HINT =
  '@Valid is not enforced. Import McpValidationModule.forRoot() from "nestjs-mcp-modules/validation".';

/**
 * Holds an argument of a tool, a prompt or a resource template to class-validator's constraints.
 *
 * @example greet(@McpArg('name') @Valid(IsNotBlank(), Length(2, 60)) name: string)
 */
export function Valid(...constraints: PropertyDecorator[]): ParameterDecorator {
  return (target, methodName, index) => {
    if (methodName === undefined) {
      throw new McpDecoratorError('@Valid goes on a parameter of a handler, not of a constructor');
    }
    const rules = new ParameterRules(target, methodName, index, constraints);
    McpMetadata(VALID, rules)(target, methodName, index);
    RequiresModule(McpValidationModule, HINT, { severity: 'warning' })(target, methodName, index);
  };
}
