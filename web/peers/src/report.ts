import { type Comparison, FIGURES, type Figure, rounded } from "./figures";

type Rows = readonly [Figure, Comparison][];

const [LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT] = [220, 330, 46];

function shown(value: number | null, figure: Figure): string {
  return value === null ? "none" : `${rounded(value)} ${FIGURES[figure].unit}`;
}

/** In Markdown. A ratio that misses its goal is bold. */
export function table(rows: Rows): string {
  const lines = rows.map(([figure, { artel, peer, peer_name }]) => {
    const { label, goal } = FIGURES[figure];
    const ratio = artel && peer ? peer / artel : undefined;
    const times = ratio === undefined ? "" : ratio < goal ? `**${rounded(ratio)}**` : rounded(ratio);
    const cells = [
      `${label}, \`${figure}\``,
      shown(artel, figure),
      shown(peer, figure),
      peer_name,
      times,
      goal,
    ];
    return `| ${cells.join(" | ")} |`;
  });
  const head = "| Figure | Artel | Best peer | Which | Times less | Goal |";
  return [head, `|${" --- |".repeat(6)}`, ...lines].join("\n");
}

/** In SVG. Each pair of bars has a scale of its own. */
export function chart(rows: Rows): string {
  const pairs = rows.map(([figure, { artel, peer, peer_name }], index) => {
    const top = 16 + index * ROW_HEIGHT;
    const bar = (value: number | null, name: string | null, y: number, color: string): string => {
      const width = Math.round(
        (BAR_WIDTH * (value ?? 0)) / Math.max(artel ?? 0, peer ?? 0, Number.MIN_VALUE),
      );
      const text = `<text x="${LABEL_WIDTH + width + 6}" y="${y + 12}">${name ?? ""}: ${shown(value, figure)}</text>`;
      return `<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="15" fill="${color}"/>${text}`;
    };
    const label = `<text x="16" y="${top + 20}" font-weight="600">${FIGURES[figure].label}</text>`;
    return label + bar(artel, "Artel", top, "#0b6bcb") + bar(peer, peer_name, top + 17, "#b4b9c2");
  });
  const size = `width="760" height="${20 + rows.length * ROW_HEIGHT}"`;
  const start = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12">`;
  const title = "<title>Artel beside the best peer for each figure. Shorter is better.</title>";
  return [start, title, `<rect ${size} fill="#fff"/>`, ...pairs, "</svg>\n"].join("\n");
}
