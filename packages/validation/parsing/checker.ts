import { mustBeOneOf, type Field, type Model, type Shape } from '../dto/model.js';
import { NOT_VALID } from '../rules/messages.js';
import type { Rule } from '../rules/rules.js';
import { fits, membersOf, misfit, modelOf } from './fit.js';
import type { Notes } from './notes.js';
import type { Report } from './report.js';
import { statesType, type RuleRunner } from './rule-runner.js';

/** Checks the instances of one parse: each property's rules, then its type, then what it holds. */
export class Checker {
  constructor(
    private readonly report: Report,
    private readonly notes: Notes,
    private readonly runner: RuleRunner,
  ) {}

  /**
   * @param ruled False below a `@ValidateIf` that said no, where only types count.
   * @param failed The rules that have already refused this value.
   */
  async check(
    shape: Shape,
    value: unknown,
    ruled: boolean,
    failed: readonly Rule[] = [],
  ): Promise<void> {
    const fault = misfit(shape, value);
    if (fault !== undefined) {
      if (!statesType(failed)) this.report.add(fault);
    } else if (shape.kind === 'array' || shape.kind === 'map') {
      await this.members(
        shape.members,
        value,
        ruled,
        failed.filter(({ each }) => each),
      );
    } else if (shape.kind === 'object' || shape.kind === 'union') {
      const object = value as Record<string, unknown>;
      const model = modelOf(shape, object);
      if (model) await this.fields(model, object, ruled);
      else if (shape.kind === 'union')
        this.report.add(mustBeOneOf([...shape.variants.keys()]), [shape.tag]);
    }
  }

  private async members(
    shape: Shape,
    value: unknown,
    ruled: boolean,
    failed: readonly Rule[],
  ): Promise<void> {
    const leaf = shape.kind === 'scalar' || shape.kind === 'any';
    for (const [key, member] of membersOf(value)) {
      if (this.report.full) return;
      if (leaf && fits(shape, member)) continue;
      this.report.path.push(key);
      await this.check(shape, member, ruled, failed);
      this.report.path.pop();
    }
  }

  private async fields(
    model: Model,
    object: Record<string, unknown>,
    ruled: boolean,
  ): Promise<void> {
    for (const field of model.fields) {
      if (this.report.full) return;
      this.report.path.push(field.name);
      try {
        await this.field(field, object, model.name, ruled);
      } catch (error) {
        // A getter has thrown.
        this.report.fail(error);
      }
      this.report.path.pop();
    }
  }

  private async field(
    field: Field,
    object: Record<string, unknown>,
    targetName: string,
    ruled: boolean,
  ): Promise<void> {
    const { name, property, shape } = field;
    const note = this.notes.get(object)?.get(field);
    if (note?.kind === 'misspelled') return;
    const value = object[property];
    const subject = { name, property, value, object, targetName };

    if (note?.kind === 'threw' && (note.refusal !== undefined || !shape || fits(shape, value))) {
      this.report.add(note.refusal ?? NOT_VALID);
      return;
    }
    const applies = ruled && this.runner.applies(field, subject);
    const failed = applies ? await this.runner.run(field.rules, subject) : [];
    if (!shape || note?.kind === 'retyped') return;

    if (value === undefined) {
      if (applies && field.required && failed.length === 0) this.report.add('is required');
    } else if (value !== null || (applies && !field.nullable && failed.length === 0)) {
      await this.check(shape, value, applies, failed);
    }
  }
}
