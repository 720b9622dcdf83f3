/**
 * Where a request goes. Only its path and query come from the client, so it can reach no other host. People give base
 * URLs with and without `/v1`, so a version that both have is sent once.
 */
export function toUpstreamUrl(base: URL, target: string): URL {
  const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(target) ?? [];
  const basePath = base.pathname.replace(/\/+$/, '');
  const url = new URL(base);

  url.pathname = (path.startsWith('/v1/') ? basePath.replace(/\/v1$/, '') : basePath) + path;
  url.search = [base.search.slice(1), query].filter(Boolean).join('&');

  return url;
}
