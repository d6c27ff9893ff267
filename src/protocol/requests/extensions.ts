export interface Extensions {
  agents: { name: string; description: string }[];
  skills: string[];
  plugins: { name: string; path: string }[];
  outputStyle: string;
  outputStyles: string[];
}

export interface ExtensionRequests {
  /** What has been loaded from disk and from flags. */
  extensions(): Extensions;
}
