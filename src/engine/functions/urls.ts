import { parseQuery, parseUrl, requestUriError } from './go/url.js';
import { fail, opaque, overload, string } from './overloads.js';
import { Opaque, type HostLibrary } from './values.js';

const URL_TYPE = 'kubernetes.URL';

const url = opaque(URL_TYPE, ({ state }) => parseUrl(state as string));

function splitHost(host: string): { hostname: string; port: string } {
  const [, name = host, port = ''] = /^(.*):(\d*)$/s.exec(host) ?? [];
  return { hostname: name.replace(/^\[(.*)\]$/s, '$1'), port };
}

export const urls: HostLibrary = {
  url: overload([string], (text) => {
    const error = requestUriError(text);
    if (error) fail(`URL parse error during conversion from string: ${error.message}`);
    return new Opaque(URL_TYPE, parseUrl(text).text, text);
  }),
  isURL: overload([string], (text) => !requestUriError(text)),
  getScheme: overload([url], ({ scheme }) => scheme),
  getHost: overload([url], ({ host }) => host),
  getHostname: overload([url], ({ host }) => splitHost(host).hostname),
  getPort: overload([url], ({ host }) => splitHost(host).port),
  getEscapedPath: overload([url], ({ escapedPath }) => escapedPath),
  getQuery: overload([url], ({ query }) => parseQuery(query)),
};
