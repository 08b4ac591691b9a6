declare global {
  var osmoChunks: Record<string, string> | undefined;
  var osmoVersions: string[] | undefined;
}

const loaded = new Map<string, Promise<unknown>>();

export function loadChunk<T>(name: string): Promise<T> {
  let chunk = loaded.get(name);
  if (!chunk) {
    chunk = packed(name).then(unpack);
    chunk.catch(() => loaded.delete(name));
    loaded.set(name, chunk);
  }
  return chunk as Promise<T>;
}

/** A site in one file has its chunks as elements. Otherwise they are scripts, the one thing that file:// loads. */
async function packed(name: string): Promise<string> {
  const inline = document.getElementById(name)?.textContent;
  if (inline) return inline;
  if (!self.osmoChunks?.[name]) await run(`data/${name}.js`);
  const text = self.osmoChunks?.[name];
  if (!text) throw new Error(`data/${name}.js is damaged.`);
  delete self.osmoChunks?.[name];
  return text;
}

function run(source: string): Promise<unknown> {
  const script = Object.assign(document.createElement("script"), { src: source });
  return new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error(`${source} did not load. The site may have been rebuilt meanwhile.`));
    document.head.append(script);
  }).finally(() => script.remove());
}

function unpack(base64: string): Promise<unknown> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}
