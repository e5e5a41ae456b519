import type { Field } from '../dto/model.js';

/** What making an instance has learnt about a property, which checking it cannot see. */
export type Note =
  /** It was sent under a wrong name, and that is already reported. */
  | { readonly kind: 'misspelled' }
  /** The app gave it another type than the one that clients send. */
  | { readonly kind: 'retyped' }
  | { readonly kind: 'threw'; readonly refusal: string | undefined };

export type Notes = WeakMap<object, Map<Field, Note>>;
