import * as classValidator from 'class-validator';
import type { ValidatorConstraintInterface } from 'class-validator';
import { prototypeChain, type Class } from '../values.js';
import { IS_NOT_BLANK } from './is-not-blank.decorator.js';
import { noRules, type Condition, type PropertyRules, type Rule } from './rules.js';

type Metadata = ReturnType<classValidator.MetadataStorage['getTargetValidationMetadatas']>[number];

// class-validator exports the name of each of its constraints as a constant.
const KNOWN_NAMES: ReadonlySet<unknown> = new Set([
  ...Object.values<unknown>(classValidator).filter((value) => typeof value === 'string'),
  IS_NOT_BLANK,
]);

/** What `validate()` with no options would apply to a class, by property. Bases come first. */
export function rulesOf(type: Class): Map<string, PropertyRules> {
  const storage = classValidator.getMetadataStorage();
  const all = storage.getTargetValidationMetadatas(type, '', false, false);
  const found = new Map<string, PropertyRules>();
  for (const { constructor } of prototypeChain(type.prototype).reverse()) {
    const own = all.filter(({ target }) => target === constructor);
    for (const { propertyName } of own) {
      if (!found.has(propertyName)) found.set(propertyName, noRules());
    }
    // Decorators run from the bottom up.
    for (const metadata of own.reverse()) add(found.get(metadata.propertyName), metadata);
  }
  return found;
}

function add(property: PropertyRules | undefined, metadata: Metadata): void {
  if (!property) return;
  const { name, each, message, type } = metadata;
  const constraints = metadata.constraints as unknown[] | undefined;
  const validator = metadata.constraintCls as Rule['validator'] | undefined;
  if (type === classValidator.ValidationTypes.CONDITIONAL_VALIDATION) {
    if (isIsOptional(metadata)) property.optional = true;
    else property.conditions.push(constraints?.[0] as Condition);
  } else if (type === classValidator.ValidationTypes.NESTED_VALIDATION) {
    property.nested = { each };
    // The default message offers an array where there may be none, so only the app's is kept.
    if (String(message).endsWith('must be either object or array')) return;
    property.rules.push({
      name: undefined,
      validator: IsNested,
      constraints,
      each: true,
      message,
      condition: undefined,
    });
  } else if (validator) {
    property.rules.push({
      name: isInline(validator) && KNOWN_NAMES.has(name) ? name : undefined,
      validator,
      constraints,
      each,
      message,
      condition: metadata.validateIf,
    });
  }
}

class IsNested implements ValidatorConstraintInterface {
  validate(value: unknown): boolean {
    return value === undefined || (typeof value === 'object' && value !== null);
  }
}

function isIsOptional({ name, constraints }: Metadata): boolean {
  // Early 0.14 releases give it no name.
  return name === 'isOptional' || String(constraints[0]).includes('object[propertyName] !== null');
}

/** Whether a validator is none of the app's classes, and so has no dependencies. */
export function isInline(validator: Class): boolean {
  return (
    validator === IsNested || (validator.name === 'CustomConstraint' && validator.length === 0)
  );
}
