/** The path prefix that the app is served under, or "". The page and the service worker each read it off their own address. */
export const BASE = location.pathname.replace(/\/(documents\/[^/.]+|worker\.js)?$/, "");

export const addressOf = (id: string) => `${BASE}/documents/${id}`;

export const idInAddress = () => /^\/documents\/([^/]+)/.exec(location.pathname.slice(BASE.length))?.[1];
