// Writes ../mathjax: the engine, the font's ranges as JSON, and their licences.
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { MathJaxNewcmFont } from '@mathjax/mathjax-newcm-font/mjs/svg.js';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const modules = here('../../../node_modules/');
const out = here('../mathjax/');

rmSync(out, { recursive: true, force: true });
mkdirSync(`${out}ranges`, { recursive: true });

const ownAttributes = {
  name: 'attributes',
  setup: (bundler) => bundler.onResolve({ filter: /\/Attributes\.js$/ }, () => ({ path: here('attributes.js') })),
};

await build({
  plugins: [ownAttributes],
  entryPoints: [here('driver.js')],
  outfile: `${out}engine.js`,
  bundle: true,
  minify: !process.env.TGPRESS_READABLE_ENGINE,
  format: 'iife',
  globalName: 'tgpress',
  target: 'es2022',
  legalComments: 'none',
});

MathJaxNewcmFont.dynamicSetup = (_, name, variants, delimiters = {}) =>
  writeFileSync(`${out}ranges/${name}.json`, JSON.stringify({ variants, delimiters }));
for (const file of readdirSync(`${modules}@mathjax/mathjax-newcm-font/mjs/svg/dynamic`)) {
  if (file.endsWith('.js')) await import(`@mathjax/mathjax-newcm-font/mjs/svg/dynamic/${file}`);
}

copyFileSync(`${modules}@mathjax/src/LICENSE`, `${out}LICENSE`);
copyFileSync(`${modules}mhchemparser/LICENSE.txt`, `${out}LICENSE.mhchemparser`);
copyFileSync(here('NOTICE'), `${out}NOTICE`);
