import type { Tree } from '@angular-devkit/schematics';
import { posix } from 'node:path';
import type { Options } from './options.js';
import { ts } from './typescript.js';

interface ProjectConfig {
  readonly type?: string;
  readonly sourceRoot?: string;
  readonly entryFile?: string;
  readonly compilerOptions?: { readonly tsConfigPath?: string };
}

interface NestConfig extends ProjectConfig {
  readonly projects?: Record<string, ProjectConfig>;
}

interface Manifest {
  readonly name?: string;
  readonly type?: string;
  readonly dependencies?: Record<string, string>;
}

/** What the configuration files say of the app. Paths begin with `/`, the top of the workspace. */
export interface Project {
  readonly name: string | undefined;
  /** Its key in `projects`, in a monorepo. */
  readonly key: string | undefined;
  readonly entryFile: string;
  readonly tsConfig: string;
  readonly isEsm: boolean;
  readonly hasClassValidator: boolean;
}

/** In the order in which Nest's CLI looks for them. */
const NEST_CONFIGS = ['nest-cli.json', '.nest-cli.json', '.nestcli.json', 'nest.json'];

function readJson(tree: Tree, path: string | undefined): unknown {
  const text = path && tree.read(path)?.toString();
  return text ? ts.parseConfigFileTextToJson(path, text).config : {};
}

/** Nest's CLI names the chosen project of a monorepo only by its `sourceRoot`. */
export function readProject(tree: Tree, { sourceRoot, project }: Options): Project {
  const manifest = readJson(tree, 'package.json') as Manifest;
  const configFile = NEST_CONFIGS.find((path) => tree.exists(path));
  const config = readJson(tree, configFile) as NestConfig;
  const projects = Object.entries(config.projects ?? {});
  const [key, own] = projects.find(([, each]) => each.sourceRoot === sourceRoot) ?? [];
  const apps = projects.filter(([, { type }]) => type !== 'library').map(([name]) => name);
  // For a name that it does not know, Nest's CLI gives the default app.
  const asked = project ?? key;
  if (asked !== undefined && apps.length > 0 && !apps.includes(asked)) {
    throw new Error(`"${asked}" is no app of this monorepo. Choose from ${apps.join(', ')}`);
  }
  const tsConfig = (own ?? config).compilerOptions?.tsConfigPath ?? 'tsconfig.json';
  return {
    name: key ?? manifest.name,
    key,
    entryFile: posix.join('/', sourceRoot, `${own?.entryFile ?? config.entryFile ?? 'main'}.ts`),
    tsConfig: posix.join('/', tsConfig),
    isEsm: manifest.type === 'module',
    hasClassValidator: ['class-validator', 'class-transformer'].every(
      (name) => manifest.dependencies?.[name] !== undefined,
    ),
  };
}
