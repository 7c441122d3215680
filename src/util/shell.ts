/** The text as one word of a command that the user may copy from a hint. */
export const shellWord = (text: string): string =>
  /^[\w:./@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
