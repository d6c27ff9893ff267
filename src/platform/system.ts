export const WINDOWS: boolean = process.platform === "win32";
export const MACOS: boolean = process.platform === "darwin";
