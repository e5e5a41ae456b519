import { isBase64 } from './base64.js';
import type { Annotations, Icon } from './common.js';
import type {
  AudioContent,
  BlobResourceContents,
  ContentBlock,
  EmbeddedResource,
  ImageContent,
  PromptMessage,
  ResourceContents,
  ResourceLink,
  TextContent,
  TextResourceContents,
} from './content.js';
import type { CallToolResult, GetPromptResult, ReadResourceResult } from './results.js';
import { arrayOf, type Check, isPlainRecord, isString, oneOf, shape } from './shape.js';

// These tell a protocol value from the app's own data, so they are stricter than the protocol:
// a single unknown key, outside `_meta` and `structuredContent`, makes the whole value data.

const role = oneOf('user', 'assistant');

const annotations = shape<Annotations>(
  {},
  {
    audience: arrayOf(role),
    priority: (value) => typeof value === 'number' && value >= 0 && value <= 1,
    lastModified: isString,
  },
);

const icon = shape<Icon>(
  { src: isString },
  { mimeType: isString, sizes: arrayOf(isString), theme: oneOf('light', 'dark') },
);

const contentsExtras = { mimeType: isString, _meta: isPlainRecord };
const textContents = shape<TextResourceContents>({ uri: isString, text: isString }, contentsExtras);
const blobContents = shape<BlobResourceContents>({ uri: isString, blob: isBase64 }, contentsExtras);

const blockExtras = { annotations, _meta: isPlainRecord };
const textBlock = shape<TextContent>({ type: oneOf('text'), text: isString }, blockExtras);
const mediaBlock = shape<ImageContent | AudioContent>(
  { type: oneOf('image', 'audio'), data: isBase64, mimeType: isString },
  blockExtras,
);
const embeddedBlock = shape<EmbeddedResource>(
  { type: oneOf('resource'), resource: isResourceContents },
  blockExtras,
);
const linkBlock = shape<ResourceLink>(
  { type: oneOf('resource_link'), uri: isString, name: isString },
  {
    ...blockExtras,
    title: isString,
    description: isString,
    mimeType: isString,
    size: Number.isInteger,
    icons: arrayOf(icon),
  },
);

const promptMessage = shape<PromptMessage>({ role, content: isContentBlock }, {});

const anything: Check = () => true;
const callToolResult = shape<CallToolResult>(
  { content: arrayOf(isContentBlock) },
  {
    structuredContent: anything,
    isError: (value) => typeof value === 'boolean',
    _meta: isPlainRecord,
  },
);
const getPromptResult = shape<GetPromptResult>(
  { messages: arrayOf(promptMessage) },
  { description: isString, _meta: isPlainRecord },
);
const readResourceResult = shape<ReadResourceResult>(
  { contents: arrayOf(isResourceContents) },
  { _meta: isPlainRecord },
);

/** Whether the value is a content block and nothing more. */
export function isContentBlock(value: unknown): value is ContentBlock {
  return textBlock(value) || mediaBlock(value) || embeddedBlock(value) || linkBlock(value);
}

/** Whether the value is a prompt message and nothing more. */
export function isPromptMessage(value: unknown): value is PromptMessage {
  return promptMessage(value);
}

/** Whether the value is a resource's body, with either `text` or `blob`, and nothing more. */
export function isResourceContents(value: unknown): value is ResourceContents {
  return textContents(value) || blobContents(value);
}

/** Whether the value is a tool result and nothing more. A page like `{ content: [], total: 0 }` is not. */
export function isCallToolResult(value: unknown): value is CallToolResult {
  return callToolResult(value);
}

/** Whether the value is a prompt result and nothing more. */
export function isGetPromptResult(value: unknown): value is GetPromptResult {
  return getPromptResult(value);
}

/** Whether the value is the result of a read and nothing more. */
export function isReadResourceResult(value: unknown): value is ReadResourceResult {
  return readResourceResult(value);
}
