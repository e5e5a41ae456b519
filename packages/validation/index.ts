export { Valid } from './parameters/valid.decorator.js';
export { IsNotBlank } from './rules/is-not-blank.decorator.js';
export { McpValidationModule } from './validation.module.js';
