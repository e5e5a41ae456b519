import { remark } from 'remark';
import validateLinks from 'remark-validate-links';
import { engine } from 'unified-engine';
import { visit } from 'unist-util-visit';
import { manifest } from '../lib/project.js';

/** A block that imports the package is an example under any label, unless it is a diff. */
function isExample({ lang, value }) {
  if (/^([cm]?tsx?|typescript)$/i.test(lang ?? '')) return true;
  return lang !== 'diff' && new RegExp(`from ['"]${manifest.name}`).test(value);
}

const collectExamples = () => (tree, file) => {
  file.data.examples = [];
  visit(tree, 'code', (node) => {
    if (!isExample(node)) return;
    const line = node.position.start.line + 1;
    file.data.examples.push({ page: file.path, line, code: node.value });
  });
};

/** Reads Markdown files, for their TypeScript examples and for the links that lead nowhere. */
export async function readPages(cwd, paths) {
  const { files: pages } = await engine({
    processor: remark,
    // With no repository, a link with a host is never followed.
    plugins: [[validateLinks, { repository: false }], collectExamples],
    cwd,
    files: paths,
    extensions: ['md'],
    out: false,
    reporter: () => '',
  });
  return {
    pages,
    examples: pages.flatMap(({ data }) => data.examples ?? []),
    brokenLinks: pages.flatMap(({ path, messages }) =>
      messages.map(({ line = 1, reason }) => ({ page: path, line, message: reason })),
    ),
  };
}
