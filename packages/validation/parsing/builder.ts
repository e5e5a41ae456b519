import { TransformationType } from 'class-transformer';
import { misspelledNames } from '../../core/index.js';
import type { Field, Model, Shape } from '../dto/model.js';
import { NOT_VALID } from '../rules/messages.js';
import { isList, isNothing, isPlain, isRecord, ownValue } from '../values.js';
import { fits, modelOf } from './fit.js';
import type { Note, Notes } from './notes.js';
import { refusalOf } from './refusal.js';
import type { Report } from './report.js';

const PROTOTYPE_KEYS = ['__proto__', 'constructor'];

/**
 * Makes the instances of one parse, from declared properties alone. `plainToInstance` would copy
 * every key, in quadratic time. A value of the wrong type is left as it is, for the rules to see.
 */
export class Builder {
  constructor(
    private readonly report: Report,
    private readonly notes: Notes,
  ) {}

  build(shape: Shape, value: unknown): unknown {
    if (isNothing(value) || this.report.full) return value;
    switch (shape.kind) {
      case 'any':
        return withoutPrototypeKeys(value);
      case 'scalar': {
        const parsed = shape.parse(shape.coerce ? shape.coerce(value) : value);
        return parsed.violations ? value : parsed.value;
      }
      case 'array': {
        if (!isList(value)) return value;
        const items = value.map((item, index) => this.at(index, shape.members, item));
        return shape.native ? new Set(items) : items;
      }
      case 'map': {
        if (!isPlain(value)) return value;
        const entries = safeEntries(value).map(
          ([key, member]) => [key, this.at(key, shape.members, member)] as const,
        );
        return shape.native ? new Map(entries) : Object.fromEntries(entries);
      }
      default:
        return isRecord(value) ? this.object(shape, value) : value;
    }
  }

  private at(key: string | number, shape: Shape, value: unknown): unknown {
    this.report.path.push(key);
    const built = this.build(shape, value);
    this.report.path.pop();
    return built;
  }

  private object(shape: Shape, source: Record<string, unknown>): object {
    const model = modelOf(shape, source);
    if (!model) return source;
    const instance = model.create();
    if (shape.kind === 'union' && shape.keepsTag) instance[shape.tag] = source[shape.tag];
    if (isPlain(source)) this.fill(model, source, instance);
    else this.adopt(model, source, instance);
    return instance;
  }

  private fill(
    model: Model,
    source: Record<string, unknown>,
    instance: Record<string, unknown>,
  ): void {
    const strays = Object.keys(source).some((key) => !model.names.includes(key));
    const misspelled = strays ? misspelledNames(source, model.names) : [];
    for (const { path, message } of misspelled) this.report.add(message, path);

    for (const field of model.fields) {
      const { name, property, shape, transforms } = field;
      if (!shape) continue;
      const sent = ownValue(source, name);
      if (sent === undefined && misspelled.length > 0 && misspelledNames(source, [name]).length) {
        this.note(instance, field, { kind: 'misspelled' });
        continue;
      }
      const transformed = transforms.length > 0 && (sent !== undefined || field.exposed);
      this.report.path.push(name);
      try {
        const value = transformed
          ? this.transform(field, shape, source, sent)
          : this.build(shape, sent);
        if (value !== undefined) instance[property] = value;
        const appMade = sent === undefined || (transformed && fits(shape, sent));
        const held = instance[property];
        if (appMade && (held !== undefined || sent !== undefined) && !fits(shape, held)) {
          this.note(instance, field, { kind: 'retyped' });
        }
      } catch (error) {
        this.threw(instance, field, sent, error);
      }
      this.report.path.pop();
    }
  }

  private transform(field: Field, shape: Shape, obj: object, sent: unknown): unknown {
    // As in class-transformer, a transform sees an instance only if `@Type` asks for one.
    let value = field.typed ? this.build(shape, sent) : withoutPrototypeKeys(sent);
    const built = field.typed && fits(shape, sent);
    const type = TransformationType.PLAIN_TO_CLASS;
    for (const transform of field.transforms) {
      value = transform({ value, key: field.property, obj, type, options: {} });
    }
    return built ? value : this.build(shape, value);
  }

  /** Takes the declared part of an instance that a transform has made, and so has transformed. */
  private adopt(
    model: Model,
    made: Record<string, unknown>,
    instance: Record<string, unknown>,
  ): void {
    for (const field of model.fields) {
      const { name, property, shape, transforms } = field;
      if (!shape || made[property] === undefined) continue;
      const value = (instance[property] = this.at(name, shape, made[property]));
      if (transforms.length > 0 && !fits(shape, value))
        this.note(instance, field, { kind: 'retyped' });
    }
  }

  private threw(instance: object, field: Field, sent: unknown, error: unknown): void {
    const refusal = refusalOf(error, sent);
    // Shadows any setter, which may be what threw. The parse fails unless nothing was sent.
    if (sent !== undefined) {
      const descriptor = { value: sent, enumerable: true, writable: true, configurable: true };
      Reflect.defineProperty(instance, field.property, descriptor);
    }
    // Few transforms expect null, and the rules decide whether it may stand.
    if (isNothing(sent) && refusal === undefined) return;
    this.note(instance, field, { kind: 'threw', refusal });
    this.report.addFallback(refusal ?? NOT_VALID);
  }

  private note(instance: object, field: Field, note: Note): void {
    this.notes.set(instance, (this.notes.get(instance) ?? new Map<Field, Note>()).set(field, note));
  }
}

function safeEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter(([key]) => !PROTOTYPE_KEYS.includes(key));
}

function withoutPrototypeKeys(value: unknown): unknown {
  if (isList(value)) return value.map(withoutPrototypeKeys);
  if (!isPlain(value)) return value;
  return Object.fromEntries(
    safeEntries(value).map(([key, held]) => [key, withoutPrototypeKeys(held)]),
  );
}
