import type { Channel } from "../terminal.ts";

const FRAME_MS = 100;

/** The last lines of the terminal, drawn again and again. It never hides the cursor, so a kill leaves nothing to restore. */
export class LiveRegion {
  readonly #channel: Channel;
  #frame: (() => readonly string[]) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #height = 0;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  show(frame: () => readonly string[]): void {
    this.#frame = frame;
    this.#timer ??= setInterval(() => this.#draw(), FRAME_MS).unref();
  }

  /** Makes way for lines that stay. The next frame is drawn below them. */
  erase(): void {
    // The top line goes by itself: tmux saves a screen that is cleared from its corner to the scrollback.
    if (this.#height > 0) this.#channel.write(`\r\x1b[${this.#height}A\x1b[K\n\x1b[J\x1b[A`);
    this.#height = 0;
  }

  hide(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.erase();
  }

  #draw(): void {
    const lines = this.#frame?.() ?? [];
    // Each line is overwritten and then cleared to its end: erasing first would flicker.
    const up = this.#height > 0 ? `\r\x1b[${this.#height}A` : "\r";
    this.#channel.write(`${up}${lines.map((line) => `${line}\x1b[K\n`).join("")}\x1b[J`);
    this.#height = lines.length;
  }
}
