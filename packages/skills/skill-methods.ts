import type { Resource } from '../core/index.js';
import {
  invalidParams,
  type McpHandlerInfo,
  type McpMethodContext,
  type McpResult,
} from '../extend/index.js';
import { foldersAbove, isWithin, lastName, uriOf } from './paths.js';
import type { SkillFile } from './read-skills.js';

/**
 * The extension's methods on one server. Each answers from the resources that the caller may see,
 * so none has a rule of access of its own.
 */
export class SkillMethods {
  private readonly files: ReadonlyMap<string, SkillFile>;
  /** The path of each folder, by its URI. */
  private readonly folders: ReadonlyMap<string, string>;

  constructor(files: readonly SkillFile[]) {
    this.files = new Map(files.map((file) => [file.uri, file]));
    const folders = new Set(files.flatMap(({ path }) => foldersAbove(path)));
    this.folders = new Map([...folders].map((path) => [uriOf(path), path]));
  }

  async list(context: McpMethodContext): Promise<McpResult> {
    const visible = this.filesOf(await context.list('resource', ({ key }) => this.files.has(key)));
    const { entries, nextCursor } = context.page(visible.filter((file) => file.frontMatter));
    const byFolder = groupByFolders(visible);
    const skills = entries.map((skill) => entryOf(skill, byFolder.get(folderOf(skill)) ?? []));
    return { skills, nextCursor, ttlMs: 0, cacheScope: context.cacheScope };
  }

  async get(context: McpMethodContext): Promise<McpResult> {
    const skill = this.files.get(context.uri());
    const isIt = ({ key }: McpHandlerInfo): boolean => key === skill?.uri;
    if (!skill?.frontMatter || (await context.find('resource', isIt)).length === 0) {
      throw invalidParams('No skill has this URI. Give that of its SKILL.md');
    }
    const files = this.filesOf(await this.findWithin(folderOf(skill), context));
    return { skill: entryOf(skill, files), ttlMs: 0, cacheScope: context.cacheScope };
  }

  async readDirectory(context: McpMethodContext): Promise<McpResult> {
    const folder = this.folders.get(context.uri());
    const visible = folder === undefined ? [] : await this.findWithin(folder, context);
    if (folder === undefined || visible.length === 0) {
      throw invalidParams('No directory has this URI. Write it with no slash at its end');
    }
    const children = new Map<string, Resource>();
    for (const { key, descriptor } of visible) {
      const { path } = this.files.get(key) as SkillFile;
      const child = foldersAbove(path).find((each) => isWithin(folder, each));
      children.set(child ?? path, child ? directoryOf(child) : (descriptor as Resource));
    }
    const { entries: resources, nextCursor } = context.page([...children.values()]);
    return { resources, nextCursor, ttlMs: 0, cacheScope: context.cacheScope };
  }

  private findWithin(
    folder: string,
    context: McpMethodContext,
  ): Promise<readonly McpHandlerInfo[]> {
    return context.find('resource', ({ key }) => isWithin(folder, this.files.get(key)?.path ?? ''));
  }

  private filesOf(handlers: readonly McpHandlerInfo[]): SkillFile[] {
    return handlers.map(({ key }) => this.files.get(key) as SkillFile);
  }
}

function folderOf({ path }: SkillFile): string {
  return path.slice(0, path.lastIndexOf('/'));
}

/** A file counts in every folder above it, as a skill lists the files of the skills inside it. */
function groupByFolders(files: readonly SkillFile[]): Map<string, SkillFile[]> {
  const groups = new Map<string, SkillFile[]>();
  for (const file of files) {
    for (const folder of foldersAbove(file.path)) {
      const group = groups.get(folder);
      if (group) group.push(file);
      else groups.set(folder, [file]);
    }
  }
  return groups;
}

function entryOf(skill: SkillFile, files: readonly SkillFile[]): object {
  return {
    uri: skill.uri,
    frontmatter: skill.frontMatter,
    resources: files.map(({ uri, digest, bytes }) => ({ uri, digest, size: bytes.length })),
  };
}

function directoryOf(path: string): Resource {
  return { uri: uriOf(path), name: lastName(path), mimeType: 'inode/directory' };
}
