export { MalformedUriError } from './malformed-uri.error.js';
export { normalizeUri } from './normalize-uri.js';
export type { TemplateValues } from './read-values.js';
export { type UriMatch, UriRouter } from './uri-router.js';
export { type TemplateVariable, UriTemplate } from './uri-template.js';
