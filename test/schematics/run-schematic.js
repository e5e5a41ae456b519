// Runs the built schematic for each message, in the workflow that Nest's CLI uses. It is a process of
// its own because that workflow require()s ES modules, which Jest cannot.
import { logging } from '@angular-devkit/core';
import { NodeWorkflow } from '@angular-devkit/schematics/tools/index.js';
import { join } from 'node:path';
import { lastValueFrom } from 'rxjs';
import { manifest, root } from '../../scripts/lib/project.js';

process.on('message', async ({ folder, options, answer, dryRun }) => {
  const result = { output: '', error: null, prompts: [], written: [] };
  process.chdir(folder);
  const workflow = new NodeWorkflow(folder, { schemaValidation: true, dryRun });
  workflow.reporter.subscribe(({ path }) => result.written.push(path));
  if (answer) {
    workflow.registry.usePromptProvider(async ([prompt]) => {
      const { multiselect, items, default: ticked } = prompt;
      result.prompts.push({ multiselect, items, ticked });
      return { [prompt.id]: answer };
    });
  }
  const logger = new logging.Logger('nest-add');
  logger.subscribe(({ message }) => (result.output += `${message}\n`));
  const collection = join(root, manifest.schematics);
  try {
    const execution = workflow.execute({ collection, schematic: 'nest-add', options, logger });
    await lastValueFrom(execution, { defaultValue: undefined });
  } catch (error) {
    result.error = error.message;
  }
  process.send(result);
});
