// Types only: Nest's CLI brings the devkit, and hands us its objects.
import type { Rule } from '@angular-devkit/schematics';
import { additionsFor } from './additions.js';
import { CannotEditError } from './cannot-edit.js';
import { chooseControllers } from './choose.js';
import { styleOf } from './code-style.js';
import { findControllers, type Controller } from './controllers.js';
import { editModule } from './edit-module.js';
import { checkHasNoSetup, findExistingSetup } from './existing-setup.js';
import { controllerNotes, endpointOf, linesToAdd, nextSteps } from './messages.js';
import { readOptions } from './options.js';
import { readProject } from './project.js';
import { findReferences } from './references.js';
import { findRootModule } from './root-module.js';
import { pathOf, readSources } from './sources.js';

/** What `nest add nestjs-mcp-modules` runs. */
export function nestAdd(given: Record<string, unknown>): Rule {
  return async (tree, context) => {
    const { logger } = context;
    const options = readOptions(given, context);
    const project = readProject(tree, options);
    const sources = readSources(tree, project);
    const entry = sources.getSourceFile(project.entryFile);

    const references = findReferences(sources);
    const existing = findExistingSetup(references);
    if (existing) {
      logger.info(`${existing} already imports McpModule, so nothing was changed.`);
      logger.info('To serve a controller, list it in the "include" of McpRoutesModule.');
      return;
    }

    let all: Controller[] = [];
    let chosen: Controller[] = [];
    let isEdited = false;
    // If the app cannot be read, nothing is known of the controllers but the names that were given.
    let unknown = options.controllers ?? [];
    let additions = additionsFor(
      project,
      unknown.map((name) => ({ name, localName: name, path: '', exportName: undefined })),
      '',
      styleOf(entry, project.isEsm),
    );
    try {
      const root = findRootModule(sources, project.entryFile);
      const path = pathOf(root);
      const style = styleOf(root.getSourceFile(), project.isEsm);
      checkHasNoSetup(sources, references);
      all = findControllers(sources, references, root);
      chosen = await chooseControllers(all, options.controllers, context);
      unknown = [];
      additions = additionsFor(project, chosen, path, style);
      if (!tree.read(path)?.equals(Buffer.from(root.getSourceFile().text))) {
        throw new CannotEditError(`${path} is not in UTF-8`);
      }
      const edited = editModule(root, additions, style);
      if (options.dryRun) throw new CannotEditError('this is a dry run');
      tree.overwrite(path, edited);
      isEdited = true;
    } catch (error) {
      if (!(error instanceof CannotEditError)) throw error;
      logger.warn(`No file was changed, as ${error.message}.`);
      logger.info(linesToAdd(additions, unknown));
    }
    const notes = controllerNotes(all, chosen, isEdited);
    if (notes.length > 0) logger.info(`${notes.join('\n')}\n`);
    logger.info(nextSteps(project, endpointOf(entry), isEdited));
  };
}
