import { DOMPurify, html, Marked, useLayoutEffect, useRef } from "./vendor/libraries.min.js";

/** @param {string} text */
const escaped = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;

const markdown = new Marked({
  // HTML stays text, and an image is only its description: fetching one could carry data to another host.
  renderer: { html: ({ text }) => escaped(text), image: ({ text }) => escaped(text) },
  // "~5 to ~6" is not struck through.
  tokenizer: { del: (source) => (source.startsWith("~~") ? false : undefined) },
});

const allowed = {
  ALLOWED_TAGS:
    "p br hr strong em del a ul ol li blockquote code pre h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "align", "start"],
};

// A figure passes through Markdown as its number between two private-use characters.
const marker = /\uE000(\d+)\uE001/;

/** @param {string} answer @param {Figure[]} figures */
export function withMarkers(answer, figures) {
  const characters = [...answer.replace(/[\uE000\uE001]/g, "\uFFFD")];
  figures.forEach(({ offset, text }, i) => {
    characters.fill("", offset, offset + [...text].length)[offset] = `\uE000${i}\uE001`;
  });
  return characters.join("");
}

/** @param {Figure} figure @param {((figure: Figure) => void) | undefined} show */
function figureButton(figure, show) {
  const button = Object.assign(document.createElement("button"), {
    className: `figure ${figure.status}${figure.condition ? " condition" : ""}${figure.metric ? " governed" : ""}`,
    textContent: figure.text,
  });
  button.setAttribute("aria-label", `${figure.text}, ${figure.status}: show its source`);
  button.onclick = (event) => {
    event.preventDefault();
    show?.(figure);
  };
  return button;
}

/** @param {{text: string, figures?: Figure[], showFigure?: (figure: Figure) => void}} props */
export function Markdown({ text, figures, showFigure }) {
  const root = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const content = DOMPurify.sanitize(markdown.parse(text, { async: false }), {
      ...allowed,
      RETURN_DOM_FRAGMENT: true,
    });
    if (!content) return;
    for (const link of content.querySelectorAll("a"))
      Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: link.href });
    for (const node of [...content.querySelectorAll("*")].flatMap((element) => [...element.childNodes])) {
      if (!figures || !(node instanceof Text)) continue;
      node.replaceWith(
        ...node.data
          .split(marker)
          .map((part, i) => (i % 2 && figures[+part] ? figureButton(figures[+part], showFigure) : part)),
      );
    }
    root.current?.replaceChildren(content);
  }, [text]);
  return html`<div class="markdown" ref=${root} />`;
}
