/** GitHub and the package registries. */
export const DEFAULT_DOMAINS = [
  ...["github.com", "*.github.com", "*.githubusercontent.com"],
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io"],
  ...["pypi.org", "files.pythonhosted.org", "conda.anaconda.org"],
  ...["crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"],
  ...["proxy.golang.org", "sum.golang.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "services.gradle.org"],
  ...["rubygems.org", "index.rubygems.org", "repo.packagist.org", "api.nuget.org", "repo.hex.pm", "pub.dev"],
];

/** `*.x` matches the subdomains of x and not x itself; `*` matches every host. */
export function matchesDomain(patterns: Iterable<string>, host: string): boolean {
  return [...patterns].some((written) => {
    const pattern = written.trim().toLowerCase().replace(/\.$/, "");
    return pattern === "*" || (pattern.startsWith("*.") ? host.endsWith(pattern.slice(1)) : host === pattern);
  });
}
