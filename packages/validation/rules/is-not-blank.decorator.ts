import { buildMessage, ValidateBy, type ValidationOptions } from 'class-validator';

export const IS_NOT_BLANK = 'isNotBlank';

/** Wants a string with something other than white space in it, which `IsNotEmpty` does not. */
export function IsNotBlank(options?: ValidationOptions): PropertyDecorator {
  return ValidateBy(
    {
      name: IS_NOT_BLANK,
      validator: {
        validate: (value: unknown) => typeof value === 'string' && /\S/.test(value),
        defaultMessage: buildMessage((each) => `${each}$property must not be blank`, options),
      },
    },
    options,
  );
}
