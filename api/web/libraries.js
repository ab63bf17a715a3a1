// `npm run vendor` bundles these into static/vendor, so that building the binary needs no Node.
import hljs from "highlight.js/lib/core";
import sql from "highlight.js/lib/languages/sql";
import htm from "htm";
import { h } from "preact";

hljs.registerLanguage("sql", sql);

export { default as DOMPurify } from "dompurify";
export { createParser } from "eventsource-parser";
export { Marked } from "marked";
export { render } from "preact";
export { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
export { hljs };
export const html = htm.bind(h);
