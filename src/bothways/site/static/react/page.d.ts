import { type Manifest } from "./manifest.js";
import { type Surface } from "./surface.js";
/** Ask again who is signed in, and offer their tools. For a login that changes only a cookie, with no reload. */
export declare function refreshSession(): Promise<void>;
/** The view on the app's own site. A page that we did not serve has no manifest in it, and fetches one. */
export declare function pageSurface(embedded: Manifest | undefined): Surface;
