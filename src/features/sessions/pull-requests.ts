const PULL_REQUEST_URL = /https?:\/\/[\w.:-]+\/[\w./-]{1,300}?\/(?:pull|-\/merge_requests|pull-requests)\/\d+/g;

/** The GitHub, GitLab and Bitbucket pull requests that a text names, each without its tab, query or anchor. */
export function pullRequestsIn(text: string): string[] {
  return text.match(PULL_REQUEST_URL) ?? [];
}
