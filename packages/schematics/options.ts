import type { SchematicContext } from '@angular-devkit/schematics';

export interface Options {
  readonly sourceRoot: string;
  /** Only Nest 11's CLI passes it on. */
  readonly project: string | undefined;
  /** Undefined if the user is to be asked. */
  readonly controllers: readonly string[] | undefined;
  readonly dryRun: boolean;
}

/** Nest 11's CLI passes on its own flags too. It does not act on `-d`, so we do. */
const NEST_FLAGS = ['skipInstall', 's', 'project', 'p', 'd'];

export function readOptions(given: Record<string, unknown>, context: SchematicContext): Options {
  const { sourceRoot, controllers, ...others } = given;
  const unknown = Object.keys(others).find((name) => !NEST_FLAGS.includes(name));
  if (unknown) throw new Error(`Unknown option "${unknown}". The only one is --controllers`);
  // A flag that is repeated arrives as an array.
  const lists: unknown[] | undefined = controllers === undefined ? undefined : [controllers].flat();
  if (lists && !lists.every((list) => typeof list === 'string')) {
    throw new Error('--controllers takes class names, as in --controllers=CatsController');
  }
  const project = others.project ?? others.p;
  // The devkit takes `--dry-run` for itself, and has no public way to ask for it.
  const workflow = context.engine.workflow as { _dryRun?: boolean } | null;
  return {
    sourceRoot: typeof sourceRoot === 'string' ? sourceRoot : 'src',
    project: typeof project === 'string' ? project : undefined,
    controllers: lists?.flatMap((list) => list.split(',').map((name) => name.trim())),
    dryRun: others.d === true || workflow?._dryRun === true,
  };
}
