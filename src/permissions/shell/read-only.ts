const PLAIN_READER = /^(ls|pwd|cat|head|tail|wc|echo|grep|git (status|diff|log))( [\w./ -]*)?$/;

/** Whether a command is known to change nothing. */
export function isReadOnlyCommand(command: string): boolean {
  return PLAIN_READER.test(command) && !command.includes("--output");
}
