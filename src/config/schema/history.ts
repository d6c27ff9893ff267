export const historySettings = {};
