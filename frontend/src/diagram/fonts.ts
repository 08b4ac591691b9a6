export interface Font {
  size: string;
  face?: "mono";
}

export const FONTS = {
  title: { size: "600 13px" },
  subtitle: { size: "11px" },
  column: { size: "11.5px", face: "mono" },
  aside: { size: "italic 11px" },
  note: { size: "10px" },
  legend: { size: "12px" },
} satisfies Record<string, Font>;

const ruler = document.createElement("canvas").getContext("2d");
const known = new Map<Font, Map<string, number>>();

/** Adds up the widths of the characters, which is much faster than measuring 10,000 names, and hardly ever less. */
export function widthOf(text: string, font: Font): number {
  const widths = known.get(font) ?? new Map<string, number>();
  known.set(font, widths);
  let total = 0;
  for (const character of text) {
    if (ruler && !widths.has(character)) {
      ruler.font = `${font.size} ${getComputedStyle(document.documentElement).getPropertyValue(`--${font.face ?? "sans"}`)}`;
      widths.set(character, ruler.measureText(character).width);
    }
    total += widths.get(character) ?? 0;
  }
  return Math.ceil(total * 1.02);
}
