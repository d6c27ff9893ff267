export const terminalSettings = {};
