export const shellSettings = {};
