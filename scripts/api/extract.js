import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { entryPoints } from '../lib/entry-points.js';
import { root } from '../lib/project.js';
import { stageDeclarations } from './stage.js';

const STAGE = join(root, 'dist/api');
const entryFile = (folder) => join(STAGE, folder, 'index.d.ts');

function configure(folder) {
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(STAGE, 'package.json'),
    configObject: {
      projectFolder: STAGE,
      mainEntryPointFilePath: entryFile(folder),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { target: 'es2023', module: 'nodenext', strict: true, types: ['node'] },
          files: entryPoints.map((entry) => entryFile(entry.folder)),
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: folder,
        reportFolder: STAGE,
        reportTempFolder: STAGE,
        // A type that an export refers to is part of the API, whether or not it can be imported.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: 'error' } } },
    },
  });
}

/** The report of each entry point, as API Extractor writes it, by the name of its file. */
export function extractReports() {
  stageDeclarations(STAGE);
  const configs = entryPoints.map(({ folder }) => configure(folder));
  const compilerState = CompilerState.create(configs[0]);
  const messageCallback = (message) => (message.handled = message.logLevel !== 'error');

  return new Map(
    configs.map((config) => {
      const [{ fileName }] = config.reportConfigs;
      const { errorCount } = Extractor.invoke(config, { compilerState, messageCallback });
      if (errorCount > 0) throw new Error(`API Extractor could not write ${fileName}`);
      return [fileName, readFileSync(join(STAGE, fileName), 'utf8')];
    }),
  );
}
