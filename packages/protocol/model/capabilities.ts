/** Present when a feature is supported. Most features have no settings, and send `{}`. */
type Settings = Record<string, unknown>;

/** What a client can do for the server. */
export interface ClientCapabilities {
  /** With neither key, it stands for forms alone. */
  elicitation?: { form?: Settings; url?: Settings };
  sampling?: { context?: Settings; tools?: Settings };
  /** `listChanged` exists in the 2025 revisions only. */
  roots?: { listChanged?: boolean };
  /** By identifier, such as `io.modelcontextprotocol/tasks`. */
  extensions?: Record<string, Settings>;
  experimental?: Record<string, Settings>;
}

/** What a server offers. */
export interface ServerCapabilities {
  tools?: { listChanged?: boolean };
  prompts?: { listChanged?: boolean };
  resources?: { listChanged?: boolean; subscribe?: boolean };
  completions?: Settings;
  logging?: Settings;
  /** By identifier, such as `io.modelcontextprotocol/tasks`. */
  extensions?: Record<string, Settings>;
  experimental?: Record<string, Settings>;
}
