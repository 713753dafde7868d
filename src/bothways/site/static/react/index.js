import { useCallback as e, useLayoutEffect as t, useRef as n, useState as r } from "react";
// web/client/screen.ts
var i = 5e3, a = /* @__PURE__ */ new Set();
function o(e) {
	let t = () => a.delete(n), n = e.then(t, t);
	a.add(n);
}
function s() {
	return new Promise((e) => {
		let { port1: t, port2: n } = new MessageChannel();
		t.onmessage = () => e(t.close()), n.postMessage(0);
	});
}
async function c(e) {
	do
		await Promise.all(a), await s();
	while (a.size && Date.now() < e);
}
function l() {
	return new Promise((e) => {
		let t = setTimeout(e, i);
		c(Date.now() + i).then(() => e(clearTimeout(t)));
	});
}
// web/client/surface.ts
var u, d = /* @__PURE__ */ new Set(), f = () => Promise.allSettled([...d].map(async (e) => e())), p = /* @__PURE__ */ new Set(), m = /* @__PURE__ */ new Set(), h;
function g(e) {
	for (let t of [...e]) o((async () => t())().catch(console.error));
}
function _(e, t) {
	let n = () => t();
	return e.add(n), u.follow(), () => void e.delete(n);
}
var ee = (e) => _(p, e), te = (e) => _(m, e), ne = () => p.size + m.size > 0;
function v() {
	g(m), g(p);
}
function y(e) {
	if (e === h) return !1;
	let t = h === void 0;
	return h = e, t ? g(m) : v(), !0;
}
function b(e) {
	(e === void 0 || e !== h) && (h = e ?? h, v());
}
// web/client/state.ts
function x(e) {
	let t = /* @__PURE__ */ new Set();
	return {
		get: () => e,
		set(n) {
			e = {
				...e,
				...n
			};
			for (let e of [...t]) e();
		},
		subscribe(e) {
			return t.add(e), () => void t.delete(e);
		}
	};
}
var S = x({
	surface: "page",
	ready: !1,
	theme: "light",
	locale: "en",
	timeZone: "UTC",
	displayMode: "fullscreen",
	availableDisplayModes: ["fullscreen"]
}), C = x({
	user: null,
	accountUrl: null,
	loginUrl: null,
	signedOut: !1
}), w = x({});
// web/client/dev-frame.ts
function re() {
	let e = /* @__PURE__ */ new Map(), t = () => {
		let t = JSON.parse(JSON.stringify([...e.values()]));
		parent.postMessage({
			type: "bothways:site-tools",
			tools: t
		}, "*");
	};
	return addEventListener("message", async ({ source: t, data: n }) => {
		if (t !== parent || (n?.type === "bothways:theme" && S.set({ theme: n.theme }), n?.type !== "bothways:call-site-tool")) return;
		let r = { error: {
			code: "not_found",
			message: `The page has no tool named ${n.name}.`
		} }, i = JSON.parse(JSON.stringify(await e.get(n.name)?.execute(n.input) ?? r));
		parent.postMessage({
			type: "bothways:site-tool-result",
			id: n.id,
			result: i
		}, "*");
	}), t(), { registerTool(n, { signal: r }) {
		if (e.has(n.name)) throw Error("Another tool has that name.");
		e.set(n.name, n), r.addEventListener("abort", () => e.delete(n.name) && t()), t();
	} };
}
// web/client/errors.ts
var T = class extends Error {
	name = "ToolError";
	code;
	constructor(e, t) {
		super(t), this.code = e;
	}
};
function E(e) {
	return e instanceof T ? e : e instanceof DOMException && e.name === "AbortError" ? new T("unavailable", "The call was cancelled. Check whether it took effect.") : (console.error(e), new T("internal", "Something went wrong in the page."));
}
var D = (e) => new T("invalid_input", `${e} is not read-only, so it cannot be a query. Use useAction or call.`), O = (e) => `${location.origin}/bothways/${e}`, k = {
	email: "email",
	uri: "url",
	date: "date"
}, ie = "box-sizing:border-box;width:26rem;max-width:calc(100vw - 2rem);margin:auto;padding:1.25rem;\n  border:1px solid var(--edge,GrayText);border-radius:12px;box-shadow:0 12px 40px #0005;\n  background:var(--surface,Canvas);color:var(--text,CanvasText);overflow-wrap:anywhere";
function A(e, t, ...n) {
	let r = document.createElement(e);
	return Object.assign(r, Object.fromEntries(Object.entries(t).filter(([, e]) => e != null))), r.append(...n), r;
}
function j(e, t) {
	let n = e.type === "array", r = [e.default].flat(), i = A("select", { multiple: n }, ...n ? [] : [A("option", { value: "" })]);
	t.forEach((e, t) => {
		i.append(A("option", {
			value: t,
			selected: r.includes(e)
		}, String(e)));
	});
	let a = () => [...i.selectedOptions].flatMap(({ value: e }) => e ? [t[+e]] : []);
	return [i, n ? a : () => a()[0]];
}
function M(e) {
	let t = (e.items ?? e).enum;
	if (t) return j(e, t);
	if (e.type === "boolean") {
		let t = A("input", {
			type: "checkbox",
			checked: e.default
		});
		return [t, () => t.checked];
	}
	let n = e.type === "number" || e.type === "integer", r = A("input", {
		type: n ? "number" : k[e.format ?? ""],
		step: e.type === "number" ? "any" : void 0,
		value: e.default,
		min: e.minimum,
		max: e.maximum,
		minLength: e.minLength,
		maxLength: e.maxLength
	});
	return [r, () => r.value === "" ? void 0 : n ? r.valueAsNumber : r.value];
}
function ae(e, t, n) {
	let [r, i] = M(t), a = t.type === "boolean", o = t.title ?? e;
	r.required = n && !a;
	let s = a ? A("label", {}, r, ` ${o}`) : A("label", { style: "display:grid;gap:.25rem" }, o, r);
	return t.description && s.append(A("small", { style: "display:block" }, t.description)), {
		name: e,
		label: s,
		read: i
	};
}
function oe({ message: e, schema: t }, n) {
	let r = Object.entries(t.properties ?? {}).map(([e, n]) => ae(e, n, t.required?.includes(e) ?? !1)), i = A("button", { type: "button" }, "Decline"), a = A("button", { className: "primary" }, r.length ? "Send" : "Confirm"), o = A("form", { style: "display:grid;grid-template-columns:minmax(0,1fr);gap:1rem;margin:0" }, A("p", { style: "margin:0;font-weight:600;white-space:pre-wrap" }, e), ...r.map(({ label: e }) => e), A("div", { style: "display:flex;justify-content:end;gap:.5rem" }, i, a)), s = A("dialog", {
		style: ie,
		ariaLabel: e
	}, o);
	return new Promise((e) => {
		let t = (t) => {
			n?.removeEventListener("abort", a), e(t), s.close(), s.remove();
		}, a = () => t({ action: "cancel" });
		n?.addEventListener("abort", a), s.onclose = a, i.onclick = () => t({ action: "decline" }), o.onsubmit = (e) => {
			e.preventDefault(), t({
				action: "accept",
				content: Object.fromEntries(r.map(({ name: e, read: t }) => [e, t()]))
			});
		}, document.body.append(s), s.showModal();
	});
}
// web/client/page-call.ts
var se = 4e3;
async function* N(e) {
	let t = e.pipeThrough(new TextDecoderStream()).getReader(), n = "";
	for (let e = await t.read(); !e.done; e = await t.read()) {
		let t = (n + e.value).split("\n");
		n = t.pop() ?? "", yield* t;
	}
	yield n;
}
async function P(e, t) {
	if (!e.body || !e.headers.get("content-type")?.includes("ndjson")) return e.json();
	let n = {};
	for await (let r of N(e.body)) r && (n = JSON.parse(r)), r && n.progress && t?.(n.progress);
	return n;
}
function F({ user: e }, t) {
	return {
		Accept: t.onProgress ? "application/x-ndjson, application/json" : "application/json",
		"Bothways-Surface": t.surface ?? "page",
		...e && { "Bothways-User": encodeURIComponent(e.id) }
	};
}
async function I(e, t, n, r) {
	let { signal: i, onProgress: a, query: o } = r, s = e.tools.find((e) => e.name === t)?.readOnly;
	if (o && s === !1) throw D(t);
	let c = O(`call/${encodeURIComponent(t)}`), l = `${c}?arguments=${encodeURIComponent(JSON.stringify(n))}`, u = F(e, r);
	async function d(e) {
		let t = await ((s || o) && !e && l.length <= se ? fetch(l, {
			headers: u,
			signal: i,
			cache: "no-store"
		}) : fetch(c, {
			method: "POST",
			headers: {
				...u,
				"Content-Type": "application/json"
			},
			body: JSON.stringify({
				arguments: n,
				answers: e
			}),
			signal: i
		})).then((e) => P(e, a)).catch(() => ({}));
		if (i?.throwIfAborted(), t?.error?.code) throw new T(t.error.code, t.error.message);
		if (t?.data || t?.question) return t;
		throw new T("unavailable", `The server did not answer. ${s || o ? "Try again." : "Check whether the change was saved before trying again."}`);
	}
	let f = {}, p = await d();
	for (; p.question;) f[p.question.key] = await oe(p.question, i), p = await d(f);
	return !s && !o && b(p.revision), p.data;
}
// web/client/page-stream.ts
var ce = 4401, L = 500, R = 5e3, z = 3e4;
function B() {
	let e, t, n = 0, r = !1, i = !1;
	function a() {
		i = !0, e?.close(), C.get().user && C.set({ signedOut: !0 });
	}
	function o({ revision: e, user: t }) {
		let { user: n, signedOut: o } = C.get();
		if (n && n.id !== t) {
			a();
			return;
		}
		let s = r || o;
		r = i = !1, o && C.set({ signedOut: !1 }), !y(e) && s && v();
	}
	function s() {
		clearTimeout(t);
		let e = Math.min(L * 2 ** n++, document.hidden ? z : R);
		i || (t = setTimeout(l, e * (1 - Math.random() / 4)));
	}
	function c() {
		if (e || i) return;
		e = new WebSocket(O("changes").replace("http", "ws"));
		let t = setTimeout(() => e?.close(), R);
		e.onmessage = ({ data: e }) => {
			clearTimeout(t), n = 0, o(JSON.parse(e));
		}, e.onclose = ({ code: n }) => {
			clearTimeout(t), e = void 0, n === ce && a(), s();
		};
	}
	async function l() {
		clearTimeout(t);
		try {
			let e = await fetch(O("revision"), {
				cache: "no-store",
				signal: AbortSignal.timeout(z)
			});
			e.status === 401 ? a() : e.ok ? o(await e.json()) : r = !0;
		} catch {
			r = !0;
		}
		e || (s(), c());
	}
	return addEventListener("online", l), document.addEventListener("visibilitychange", () => document.hidden || l()), c(), l;
}
// web/client/site-tools.ts
var V;
async function H(e, t, n, r) {
	try {
		let i = await e(t ?? {}, n);
		return r || await l(), i === void 0 ? {} : i && typeof i == "object" && !Array.isArray(i) ? i : { result: i };
	} catch (e) {
		let { code: t, message: n } = E(e);
		return { error: {
			code: t,
			message: n
		} };
	}
}
async function U(e, t, n) {
	await u.ready;
	let r = function() {
		let e = parent === window ? document.modelContext : V;
		return typeof e?.registerTool == "function" ? e : void 0;
	}();
	if (!r || n.aborted) return;
	let { name: i, title: a, description: o, inputSchema: s, annotations: c, readOnly: l = !1 } = e, d = (e, n) => H(t, e, n?.signal ?? new AbortController().signal, l);
	try {
		await r.registerTool({
			name: i,
			title: a ?? void 0,
			description: o,
			inputSchema: s,
			annotations: c,
			execute: d
		}, { signal: n });
	} catch (e) {
		n.aborted || console.error(`The site tool ${i} could not be registered.`, e);
	}
}
function W(e, t) {
	let n, r = () => {
		C.get().signedOut ? (n?.abort(), n = void 0) : n || (n = new AbortController(), U(e, t, n.signal));
	}, i = C.subscribe(r);
	return r(), () => {
		i(), n?.abort();
	};
}
// web/client/page.ts
async function G() {
	let e = await (await fetch(O("manifest"), { cache: "no-store" }).catch(() => void 0))?.json().catch(() => void 0);
	if (e?.tools) return e;
	let { code: t = "unavailable", message: n = "The server did not answer. Try again." } = e?.error ?? {};
	throw new T(t, n);
}
function le(e) {
	try {
		e(sessionStorage);
	} catch (e) {
		console.warn("The view state is not kept.", e);
	}
}
function K(e) {
	return Object.assign(document.createElement("a"), e).click(), !0;
}
function q({ tools: e, originTrial: t, framed: n }) {
	if (n && parent !== window && function(e) {
		V = e;
	}(re()), t) {
		let e = {
			httpEquiv: "origin-trial",
			content: t
		};
		document.head.append(Object.assign(document.createElement("meta"), e));
	}
	for (let t of e.filter((e) => e.siteTool)) W(t, (e, n) => u.call(t.name, e, {
		signal: n,
		surface: "site_tool"
	}));
}
function ue(e) {
	let t, n, r = !1, i;
	function a() {
		r = !0, S.get().ready && (n ??= B());
	}
	function o(e) {
		let { app: t, user: n, accountUrl: o, loginUrl: s, revision: c } = e, l = `bothways:${t}:${n?.id}`;
		return i = l, le((e) => w.set({
			...JSON.parse(e.getItem(l) ?? "{}"),
			...w.get()
		})), C.set({
			user: n,
			accountUrl: o,
			loginUrl: s
		}), S.set({ ready: !0 }), typeof c == "number" && function(e) {
			h = e;
		}(c), queueMicrotask(() => q(e)), (n || r) && a(), e;
	}
	function s() {
		return t ??= G().then(o, (e) => {
			throw t = void 0, e;
		});
	}
	return e && (t = Promise.resolve(o(e))), addEventListener("pagehide", f), {
		ready: s().catch((e) => console.warn(`The server's tools are not available. ${e.message}`)),
		async call(e, t, r) {
			try {
				return await I(await s(), e, t, r);
			} catch (e) {
				throw e instanceof T && e.code === "unauthenticated" && n?.(), e;
			}
		},
		follow: a,
		saveViewState: (e) => le((t) => i && t.setItem(i, JSON.stringify(e))),
		openLink: async (e) => K({
			href: e,
			target: "_blank",
			rel: "noreferrer"
		}),
		async download(e, t, n) {
			let r = URL.createObjectURL(new Blob([n], { type: t }));
			return setTimeout(() => URL.revokeObjectURL(r), 6e4), K({
				href: r,
				download: e
			});
		},
		sendMessage: async () => !1,
		setModelContext: async () => !1,
		async requestDisplayMode() {}
	};
}
// web/client/bridge.ts
var de = 33e4, et = /* @__PURE__ */ new Map(), tt = 0, nt = (e) => parent.postMessage(JSON.parse(JSON.stringify({
	jsonrpc: "2.0",
	...e
})), "*"), rt = (e, t = {}) => nt({
	method: e,
	params: t
});
function it(e, t, n) {
	return new Promise((r, i) => {
		n?.throwIfAborted();
		let a = ++tt;
		nt({
			id: a,
			method: e,
			params: t
		});
		let o = () => {
			et.delete(a), clearTimeout(l), n?.removeEventListener("abort", c);
		}, s = (e) => {
			o(), rt("notifications/cancelled", { requestId: a }), i(e);
		}, c = () => s(n?.reason), l = setTimeout(() => s(new T("timeout", "The chat did not answer. Check whether the call took effect.")), de);
		n?.addEventListener("abort", c), et.set(a, ({ result: e, error: t }) => {
			o(), t ? i(new T("unavailable", `The chat could not pass this on: ${t.message}`)) : r(e);
		});
	});
}
function at(e) {
	addEventListener("message", async ({ source: t, data: n }) => {
		if (t !== parent || n?.jsonrpc !== "2.0") return;
		let { id: r, method: i, params: a } = n;
		if (i === void 0) return et.get(r)?.(n);
		let o = Object.hasOwn(e, i);
		o && await e[i]?.(a ?? {}), r !== void 0 && nt(o ? {
			id: r,
			result: {}
		} : {
			id: r,
			error: {
				code: -32601,
				message: "Method not found"
			}
		});
	});
}
// web/client/widget-call.ts
var ot = /* @__PURE__ */ new Map(), st = 0;
function ct(e) {
	if (!e.isError) return;
	let t = e._meta?.["bothways/error"];
	if (t) return new T(t.code, t.message);
	let n = e.content?.find((e) => e.type === "text")?.text ?? "The tool failed.", [, r = "internal", i = n] = n.match(/^([a-z_]+): (.*)$/s) ?? [];
	return new T(r, i);
}
function lt(e) {
	let { progressToken: t, progress: n, total: r, message: i } = e;
	ot.get(t)?.({
		done: n,
		total: r,
		message: i
	});
}
async function ut(e, t, n, r) {
	let { signal: i, onProgress: a, query: o } = n;
	if (o && r) throw D(e);
	let s = a && ++st;
	a && ot.set(s, a);
	let c = await it("tools/call", {
		name: e,
		arguments: t,
		_meta: {
			"bothways/surface": "widget",
			progressToken: s
		}
	}, i).finally(() => ot.delete(s)), l = ct(c);
	if (l) throw l;
	return r && b(c._meta?.["bothways/revision"]), c.structuredContent ?? {};
}
// web/client/widget-poll.ts
var dt = 1e3, en = 15e3, tn = 6e4;
function nn(e, t) {
	let n = performance.now(), r = -1e400, i = !0, a = !1, o;
	function s() {
		if (clearTimeout(o), a || t.aborted) return;
		let e = function(e, t) {
			return t ? tn : Math.min(Math.max(e / 4, dt), en);
		}(performance.now() - n, document.hidden || !i);
		o = setTimeout(c, Math.max(0, r + e - performance.now()));
	}
	async function c() {
		a = !0;
		let t = ne() ? await e().catch(() => void 0) : void 0;
		r = performance.now(), t !== void 0 && y(t) && (n = r), a = !1, s();
	}
	function l() {
		n = performance.now(), s();
	}
	for (let e of [
		"pointerover",
		"pointerdown",
		"keydown",
		"visibilitychange"
	]) document.addEventListener(e, l, {
		signal: t,
		capture: !0
	});
	new IntersectionObserver((e) => {
		i = e.at(-1)?.isIntersecting ?? !0, l();
	}).observe(document.documentElement), t.addEventListener("abort", s), s();
}
// web/client/widget.ts
var rn = {
	appInfo: {
		name: "bothways",
		version: "1"
	},
	appCapabilities: { availableDisplayModes: [
		"inline",
		"fullscreen",
		"pip"
	] },
	protocolVersion: "2026-01-26"
}, an = [
	"theme",
	"locale",
	"timeZone",
	"displayMode",
	"availableDisplayModes",
	"containerDimensions",
	"safeAreaInsets"
];
function on(e) {
	for (let [t, n] of Object.entries(e.styles?.variables ?? {})) n && t.startsWith("--") && document.documentElement.style.setProperty(t, n);
	S.set(Object.fromEntries(an.filter((t) => e[t]).map((t) => [t, e[t]])));
}
function sn(e) {
	S.set({
		toolInput: e.arguments ?? {},
		toolResult: void 0,
		toolError: void 0
	});
}
function cn(e) {
	let t = e._meta?.["bothways/tool"] ?? S.get().toolName, n = ct(e);
	S.set({
		toolName: t,
		toolError: n,
		toolResult: n ? void 0 : e.structuredContent
	}), !n && !e._meta?.["bothways/readOnly"] && b(void 0);
}
function ln() {
	let e = document.documentElement, t, n = () => {
		let n = e.style.height;
		e.style.height = "max-content";
		let r = Math.ceil(e.getBoundingClientRect().height);
		e.style.height = n, r !== t && rt("ui/notifications/size-changed", { height: r }), t = r;
	}, r = () => {
		let t = new ResizeObserver(n);
		t.observe(e), t.observe(document.body), n();
	};
	document.body ? r() : addEventListener("DOMContentLoaded", r);
}
async function un() {
	let { hostContext: e = {}, hostCapabilities: t = {} } = await it("ui/initialize", rn);
	return w.set({
		...e.viewState,
		...w.get()
	}), on(e), S.set({
		ready: !0,
		toolName: e.toolInfo?.tool.name
	}), rt("ui/notifications/initialized"), ln(), t;
}
function dn() {
	let e = new AbortController(), t = {
		ping() {},
		"notifications/progress": lt,
		"ui/notifications/host-context-changed": on,
		"ui/notifications/tool-input-partial": sn,
		"ui/notifications/tool-input": sn,
		"ui/notifications/tool-result": cn,
		"ui/notifications/tool-cancelled": () => S.set({ toolError: new T("unavailable", "The call was cancelled.") }),
		"ui/resource-teardown"() {
			return e.abort(), f();
		}
	};
	S.set({
		surface: "widget",
		displayMode: "inline",
		availableDisplayModes: ["inline"]
	}), at(t);
	let n = un(), r = !1, i = document.querySelector("meta[name=bothways-writes]")?.content.split(" ") ?? [], a = (e, t, r) => n.then(() => ut(e, t, r, i.includes(e))), o = (e, t) => n.then(() => it(e, t)).then((e) => !e?.isError).catch(() => !1);
	return {
		ready: n,
		call: a,
		follow() {
			if (r) return;
			r = !0;
			let t = () => a("bothways_revision", {}, {});
			nn(async () => (await t()).revision, e.signal);
		},
		async saveViewState() {
			let { viewState: e } = await n;
			e && !e.readOnly && !await o("ui/set-view-state", { state: w.get() }) && console.warn(`The host did not keep the view state. It takes up to ${e.maxBytes} bytes.`);
		},
		openLink: (e) => o("ui/open-link", { url: e }),
		download(e, t, n) {
			let r = {
				uri: `file:///${encodeURIComponent(e)}`,
				mimeType: t,
				text: n
			};
			return o("ui/download-file", { contents: [{
				type: "resource",
				resource: r
			}] });
		},
		sendMessage: (e) => o("ui/message", {
			role: "user",
			content: [{
				type: "text",
				text: e
			}]
		}),
		setModelContext: (e, t) => o("ui/update-model-context", {
			content: [{
				type: "text",
				text: e
			}],
			structuredContent: t
		}),
		async requestDisplayMode(e) {
			if (await n, !S.get().availableDisplayModes.includes(e)) return;
			let t = await it("ui/request-display-mode", { mode: e }).catch(() => void 0);
			t && S.set({ displayMode: t.mode });
		}
	};
}
function er() {
	let { theme: e, surface: t, displayMode: n } = S.get();
	Object.assign(document.documentElement.dataset, {
		theme: e,
		surface: t,
		displayMode: n
	});
}
// web/client/call.ts
function tr(e, ...[t, n]) {
	return u.call(e, t ?? {}, n ?? {});
}
// web/client/host.ts
var nr = {
	get context() {
		return S.get();
	},
	get session() {
		return C.get();
	},
	subscribe(e) {
		let t = [
			S,
			C,
			w
		].map((t) => t.subscribe(e));
		return () => {
			for (let e of t) e();
		};
	},
	get viewState() {
		return w.get();
	},
	setViewState(e) {
		w.set(e), u.saveViewState(w.get());
	},
	async openLink(e) {
		let t;
		try {
			t = new URL(e, S.get().surface === "page" ? location.href : void 0);
		} catch {
			return !1;
		}
		return /^(https?|mailto):$/.test(t.protocol) && u.openLink(t.href);
	},
	sendMessage: (e) => u.sendMessage(e),
	setModelContext: (e, t) => u.setModelContext(e, t),
	async requestDisplayMode(e) {
		return await u.requestDisplayMode(e), S.get().displayMode;
	},
	download: (e, t, n) => u.download(e, t, n),
	onTeardown(e) {
		return d.add(e), () => void d.delete(e);
	}
};
// web/node_modules/@cfworker/json-schema/dist/esm/deep-compare-strict.js
function J(e, t) {
	let n = typeof e;
	if (n !== typeof t) return !1;
	let r = Array.isArray(e);
	if (r !== Array.isArray(t)) return !1;
	if (r) {
		let n = e.length;
		if (n !== t.length) return !1;
		for (let r = 0; r < n; r++) if (!J(e[r], t[r])) return !1;
		return !0;
	}
	if (n === "object") {
		if (!e || !t) return e === t;
		let n = Object.keys(e), r = Object.keys(t);
		if (n.length !== r.length) return !1;
		for (let r of n) if (!Object.prototype.hasOwnProperty.call(t, r) || !J(e[r], t[r])) return !1;
		return !0;
	}
	return e === t;
}
// web/node_modules/@cfworker/json-schema/dist/esm/pointer.js
function Y(e) {
	return encodeURI(e.replace(/~/g, "~0").replace(/\//g, "~1")).replace(/#/g, "%23");
}
// web/node_modules/@cfworker/json-schema/dist/esm/dereference.js
var rr = /^[A-Za-z0-9._~!$&'()*+,;=:@/?-]$/, ir = /^%[0-9A-Fa-f]{2}$/, ar = /^[A-Za-z0-9._~-]$/;
function or(e) {
	let t = "";
	for (let n = 0; n < e.length;) {
		let r = e[n], i = e.slice(n, n + 3);
		if (r === "%" && ir.test(i)) {
			let e = String.fromCharCode(parseInt(i.slice(1), 16));
			t += ar.test(e) ? e : i.toUpperCase(), n += 3;
			continue;
		}
		let a = String.fromCodePoint(e.codePointAt(n));
		t += rr.test(a) ? a : encodeURIComponent(a), n += a.length;
	}
	return t;
}
function sr(e, t) {
	let n = new URL(e, t.href);
	return n.hash = n.hash ? or(n.hash.slice(1)) : "", n;
}
var cr = {
	prefixItems: !0,
	items: !0,
	allOf: !0,
	anyOf: !0,
	oneOf: !0
}, lr = {
	$defs: !0,
	definitions: !0,
	properties: !0,
	patternProperties: !0,
	dependentSchemas: !0
}, ur = {
	id: !0,
	$id: !0,
	$ref: !0,
	$schema: !0,
	$anchor: !0,
	$vocabulary: !0,
	$comment: !0,
	default: !0,
	enum: !0,
	const: !0,
	required: !0,
	dependentRequired: !0,
	type: !0,
	maximum: !0,
	minimum: !0,
	exclusiveMaximum: !0,
	exclusiveMinimum: !0,
	multipleOf: !0,
	maxLength: !0,
	minLength: !0,
	pattern: !0,
	format: !0,
	maxItems: !0,
	minItems: !0,
	uniqueItems: !0,
	maxProperties: !0,
	minProperties: !0
}, dr = typeof self < "u" && self.location && self.location.origin !== "null" ? new URL(self.location.origin + self.location.pathname + location.search) : new URL("https://github.com/cfworker");
function X(e, t = Object.create(null), n = dr, r = "", i = !0) {
	if (e && typeof e == "object" && !Array.isArray(e)) {
		let a = e.$id || e.id;
		if (a && i) {
			let o = sr(a, n);
			o.hash.length > 1 ? t[o.href] = e : (o.hash = "", r === "" ? n = o : (X(e, t, n), i = !1));
		}
	} else if (e !== !0 && e !== !1) return t;
	let a = n.href + (r ? "#" + r : "");
	if (t[a] !== void 0 && t[a] !== e) throw Error(`Duplicate schema URI "${a}".`);
	if (t[a] = e, e === !0 || e === !1) return t;
	if (e.__absolute_uri__ === void 0 && Object.defineProperty(e, "__absolute_uri__", {
		enumerable: !1,
		value: a
	}), e.$ref && e.__absolute_ref__ === void 0) {
		let t = sr(e.$ref, n);
		Object.defineProperty(e, "__absolute_ref__", {
			enumerable: !1,
			value: t.href
		});
	}
	if (e.$recursiveRef && e.__absolute_recursive_ref__ === void 0) {
		let t = sr(e.$recursiveRef, n);
		Object.defineProperty(e, "__absolute_recursive_ref__", {
			enumerable: !1,
			value: t.href
		});
	}
	if (e.$anchor && i) {
		let r = sr("#" + e.$anchor, n);
		t[r.href] = e;
	}
	for (let a in e) {
		if (ur[a]) continue;
		let o = `${r}/${Y(a)}`, s = e[a];
		if (Array.isArray(s)) {
			if (cr[a]) {
				let e = s.length;
				for (let r = 0; r < e; r++) X(s[r], t, n, `${o}/${r}`, i);
			}
		} else if (lr[a]) for (let e in s) X(s[e], t, n, `${o}/${Y(e)}`, i);
		else X(s, t, n, o, i);
	}
	return t;
}
// web/node_modules/@cfworker/json-schema/dist/esm/format.js
var ei = /^(\d\d\d\d)-(\d\d)-(\d\d)$/, ti = [
	0,
	31,
	28,
	31,
	30,
	31,
	30,
	31,
	31,
	30,
	31,
	30,
	31
], ni = /^(\d\d):(\d\d):(\d\d)(\.\d+)?(z|([+-])(\d\d):(\d\d))?$/i, ri = /^(?=.{1,253}$)[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-0-9a-z]{0,61}[0-9a-z])?)*$/i, ii = /^(?:[a-z][a-z0-9+\-.]*:)?(?:\/\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:]|%[0-9a-f]{2})*@)?(?:\[(?:(?:(?:(?:[0-9a-f]{1,4}:){6}|::(?:[0-9a-f]{1,4}:){5}|(?:[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){4}|(?:(?:[0-9a-f]{1,4}:){0,1}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){3}|(?:(?:[0-9a-f]{1,4}:){0,2}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){2}|(?:(?:[0-9a-f]{1,4}:){0,3}[0-9a-f]{1,4})?::[0-9a-f]{1,4}:|(?:(?:[0-9a-f]{1,4}:){0,4}[0-9a-f]{1,4})?::)(?:[0-9a-f]{1,4}:[0-9a-f]{1,4}|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?))|(?:(?:[0-9a-f]{1,4}:){0,5}[0-9a-f]{1,4})?::[0-9a-f]{1,4}|(?:(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{1,4})?::)|[Vv][0-9a-f]+\.[a-z0-9\-._~!$&'()*+,;=:]+)\]|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)|(?:[a-z0-9\-._~!$&'"()*+,;=]|%[0-9a-f]{2})*)(?::\d*)?(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*|\/(?:(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*)?|(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*)?(?:\?(?:[a-z0-9\-._~!$&'"()*+,;=:@/?]|%[0-9a-f]{2})*)?(?:#(?:[a-z0-9\-._~!$&'"()*+,;=:@/?]|%[0-9a-f]{2})*)?$/i, ai = /^(?:(?:[^\x00-\x20\x7f"<>%\\^`{|}]|%[0-9a-f]{2})|\{[+#./;?&=,!@|]?(?:[a-z0-9_]|%[0-9a-f]{2})+(?:\.(?:[a-z0-9_]|%[0-9a-f]{2})+)*(?::[1-9][0-9]{0,3}|\*)?(?:,(?:[a-z0-9_]|%[0-9a-f]{2})+(?:\.(?:[a-z0-9_]|%[0-9a-f]{2})+)*(?::[1-9][0-9]{0,3}|\*)?)*\})*$/i, oi = /^(?:(?:https?|ftp):\/\/)(?:\S+(?::\S*)?@)?(?:(?!10(?:\.\d{1,3}){3})(?!127(?:\.\d{1,3}){3})(?!169\.254(?:\.\d{1,3}){2})(?!192\.168(?:\.\d{1,3}){2})(?!172\.(?:1[6-9]|2\d|3[0-1])(?:\.\d{1,3}){2})(?:[1-9]\d?|1\d\d|2[01]\d|22[0-3])(?:\.(?:1?\d{1,2}|2[0-4]\d|25[0-5])){2}(?:\.(?:[1-9]\d?|1\d\d|2[0-4]\d|25[0-4]))|(?:(?:[a-z\u{00a1}-\u{ffff}0-9]+-?)*[a-z\u{00a1}-\u{ffff}0-9]+)(?:\.(?:[a-z\u{00a1}-\u{ffff}0-9]+-?)*[a-z\u{00a1}-\u{ffff}0-9]+)*(?:\.(?:[a-z\u{00a1}-\u{ffff}]{2,})))(?::\d{2,5})?(?:\/[^\s]*)?$/iu, si = /^[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}$/i, ci = /^(?:\/(?:[^~/]|~0|~1)*)*$/, li = /^#(?:\/(?:[a-z0-9_\-.!$&'()*+,;:=@]|%[0-9a-f]{2}|~0|~1)*)*$/i, ui = /^(?:0|[1-9][0-9]*)(?:#|(?:\/(?:[^~/]|~0|~1)*)*)$/, di = /^("(?:[\x20-\x21\x23-\x5b\x5d-\x7e]|\\[\x20-\x7e])*"|[a-z0-9.!#$%&'*+/=?^_`{|}~-]+)@(.+)$/i, ea = (e) => {
	let t = e.match(di);
	if (!t) return !1;
	let n = t[1], r = t[2];
	if (!n || !r || n.length > 64 || r.length > 253 || n[0] !== "\"" && (n[0] === "." || n.endsWith(".") || n.includes(".."))) return !1;
	if (r.startsWith("[") && r.endsWith("]")) {
		let e = r.slice(1, -1);
		return /^ipv6:/i.test(e) ? na.test(e.slice(5)) : ta.test(e);
	}
	return ri.test(r);
}, ta = /^(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)$/, na = /^((([0-9a-f]{1,4}:){7}([0-9a-f]{1,4}|:))|(([0-9a-f]{1,4}:){6}(:[0-9a-f]{1,4}|((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})|:))|(([0-9a-f]{1,4}:){5}(((:[0-9a-f]{1,4}){1,2})|:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})|:))|(([0-9a-f]{1,4}:){4}(((:[0-9a-f]{1,4}){1,3})|((:[0-9a-f]{1,4})?:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){3}(((:[0-9a-f]{1,4}){1,4})|((:[0-9a-f]{1,4}){0,2}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){2}(((:[0-9a-f]{1,4}){1,5})|((:[0-9a-f]{1,4}){0,3}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){1}(((:[0-9a-f]{1,4}){1,6})|((:[0-9a-f]{1,4}){0,4}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(:(((:[0-9a-f]{1,4}){1,7})|((:[0-9a-f]{1,4}){0,5}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:)))$/i;
function Z(e) {
	return e.test.bind(e);
}
var ra = {
	date: ia,
	time: aa.bind(void 0, !0),
	"date-time": function(e) {
		let [t, n, r] = e.split(oa);
		return t !== void 0 && n !== void 0 && r === void 0 && ia(t) && aa(!0, n);
	},
	duration: (e) => /^P(?:\d+W|(?:(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)(?:T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S))?|T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)))$/.test(e),
	uri: function(e) {
		return sa.test(e) && ca.test(e);
	},
	"uri-reference": Z(ii),
	"uri-template": Z(ai),
	url: Z(oi),
	email: ea,
	hostname: Z(ri),
	ipv4: Z(ta),
	ipv6: Z(na),
	regex: function(e) {
		if (la.test(e)) return !1;
		try {
			return new RegExp(e, "u"), !0;
		} catch {
			return !1;
		}
	},
	uuid: Z(si),
	"json-pointer": Z(ci),
	"json-pointer-uri-fragment": Z(li),
	"relative-json-pointer": Z(ui)
};
function ia(e) {
	let t = e.match(ei);
	if (!t) return !1;
	let n = t[1], r = t[2], i = t[3];
	if (!n || !r || !i) return !1;
	let a = +n, o = +r, s = +i, c = o == 2 && a % 4 == 0 && (a % 100 != 0 || a % 400 == 0) ? 29 : ti[o];
	return o >= 1 && o <= 12 && s >= 1 && c !== void 0 && s <= c;
}
function aa(e, t) {
	let n = t.match(ni);
	if (!n) return !1;
	let r = n[1], i = n[2], a = n[3];
	if (!r || !i || !a) return !1;
	let o = +r, s = +i, c = +a, l = n[5], u = n[6], d = +(n[7] ?? 0), f = +(n[8] ?? 0);
	if (o > 23 || s > 59 || c > 60 || d > 23 || f > 59 || e && l === void 0) return !1;
	if (c < 60) return !0;
	let p = u === "+" ? 1 : u === "-" ? -1 : 0;
	return (o * 60 + s - p * (d * 60 + f) + 1440) % 1440 == 1439;
}
var oa = /t|\s/i, sa = /\/|:/, ca = /^(?:[a-z][a-z0-9+\-.]*:)(?:\/\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:]|%[0-9a-f]{2})*@)?(?:\[(?:(?:(?:(?:[0-9a-f]{1,4}:){6}|::(?:[0-9a-f]{1,4}:){5}|(?:[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){4}|(?:(?:[0-9a-f]{1,4}:){0,1}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){3}|(?:(?:[0-9a-f]{1,4}:){0,2}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){2}|(?:(?:[0-9a-f]{1,4}:){0,3}[0-9a-f]{1,4})?::[0-9a-f]{1,4}:|(?:(?:[0-9a-f]{1,4}:){0,4}[0-9a-f]{1,4})?::)(?:[0-9a-f]{1,4}:[0-9a-f]{1,4}|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?))|(?:(?:[0-9a-f]{1,4}:){0,5}[0-9a-f]{1,4})?::[0-9a-f]{1,4}|(?:(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{1,4})?::)|[Vv][0-9a-f]+\.[a-z0-9\-._~!$&'()*+,;=:]+)\]|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)|(?:[a-z0-9\-._~!$&'()*+,;=]|%[0-9a-f]{2})*)(?::\d*)?(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*|\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*)?|(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*)(?:\?(?:[a-z0-9\-._~!$&'()*+,;=:@/?]|%[0-9a-f]{2})*)?(?:#(?:[a-z0-9\-._~!$&'()*+,;=:@/?]|%[0-9a-f]{2})*)?$/i, la = /[^\\]\\Z/;
// web/node_modules/@cfworker/json-schema/dist/esm/ucs2-length.js
function ua(e) {
	let t = 0, n = e.length, r = 0, i;
	for (; r < n;) t++, (i = e.charCodeAt(r++)) >= 55296 && i <= 56319 && r < n && ((i = e.charCodeAt(r)) & 64512) == 56320 && r++;
	return t;
}
// web/node_modules/@cfworker/json-schema/dist/esm/validate.js
function Q(e, t) {
	return Object.prototype.hasOwnProperty.call(e, t);
}
function da(e) {
	let t = Math.abs(e).toString().split("e"), n = t[0], r = t[1] ?? "0", i = n.indexOf("."), a = i === -1 ? 0 : n.length - i - 1;
	return [BigInt(n.replace(".", "")), Number(r) - a];
}
function eo(e, t) {
	if (!Number.isFinite(e) || !Number.isFinite(t) || t <= 0) return !1;
	let [n, r] = da(e), [i, a] = da(t), o = r - a;
	return o >= 0 ? n * 10n ** BigInt(o) % i == 0n : n % (i * 10n ** BigInt(-o)) == 0n;
}
function $(e, t, n = "2019-09", r = X(t), i = !0, a = null, o = "#", s = "#", c = Object.create(null)) {
	if (t === !0) return {
		valid: !0,
		errors: []
	};
	if (t === !1) return {
		valid: !1,
		errors: [{
			instanceLocation: o,
			keyword: "false",
			keywordLocation: o,
			error: "False boolean schema."
		}]
	};
	let l = typeof e, u;
	switch (l) {
		case "boolean":
		case "number":
		case "string":
			u = l;
			break;
		case "object":
			u = e === null ? "null" : Array.isArray(e) ? "array" : "object";
			break;
		default: throw Error(`Instances of "${l}" type are not supported.`);
	}
	let { $ref: d, $recursiveRef: f, $recursiveAnchor: p, type: m, const: h, enum: g, required: _, not: ee, anyOf: te, allOf: ne, oneOf: v, if: y, then: b, else: x, format: S, properties: C, patternProperties: w, additionalProperties: re, unevaluatedProperties: T, minProperties: E, maxProperties: D, propertyNames: O, dependentRequired: k, dependentSchemas: ie, dependencies: A, prefixItems: j, items: M, additionalItems: ae, unevaluatedItems: oe, contains: se, minContains: N, maxContains: P, minItems: F, maxItems: I, uniqueItems: ce, minimum: L, maximum: R, exclusiveMinimum: z, exclusiveMaximum: B, multipleOf: V, minLength: H, maxLength: U, pattern: W, __absolute_ref__: G, __absolute_recursive_ref__: le } = t, K = [];
	if (p === !0 && a === null && (a = t), f === "#") {
		let l = a === null ? r[le] : a, u = `${s}/$recursiveRef`, d = $(e, a === null ? t : a, n, r, i, l, o, u, c);
		d.valid || K.push({
			instanceLocation: o,
			keyword: "$recursiveRef",
			keywordLocation: u,
			error: "A subschema had errors."
		}, ...d.errors);
	}
	if (d !== void 0) {
		let t = r[G || d];
		if (t === void 0) {
			let e = `Unresolved $ref "${d}".`;
			throw G && G !== d && (e += `  Absolute URI "${G}".`), e += `
Known schemas:
- ${Object.keys(r).join("\n- ")}`, Error(e);
		}
		let l = `${s}/$ref`, u = $(e, t, n, r, i, a, o, l, c);
		if (u.valid || K.push({
			instanceLocation: o,
			keyword: "$ref",
			keywordLocation: l,
			error: "A subschema had errors."
		}, ...u.errors), n === "4" || n === "7") return {
			valid: K.length === 0,
			errors: K
		};
	}
	if (Array.isArray(m)) {
		let t = m.length, n = !1;
		for (let r = 0; r < t; r++) if (u === m[r] || m[r] === "integer" && u === "number" && e % 1 == 0 && e === e) {
			n = !0;
			break;
		}
		n || K.push({
			instanceLocation: o,
			keyword: "type",
			keywordLocation: `${s}/type`,
			error: `Instance type "${u}" is invalid. Expected "${m.join("\", \"")}".`
		});
	} else m === "integer" ? (u !== "number" || e % 1 || e !== e) && K.push({
		instanceLocation: o,
		keyword: "type",
		keywordLocation: `${s}/type`,
		error: `Instance type "${u}" is invalid. Expected "${m}".`
	}) : m !== void 0 && u !== m && K.push({
		instanceLocation: o,
		keyword: "type",
		keywordLocation: `${s}/type`,
		error: `Instance type "${u}" is invalid. Expected "${m}".`
	});
	if (h !== void 0 && (u === "object" || u === "array" ? J(e, h) || K.push({
		instanceLocation: o,
		keyword: "const",
		keywordLocation: `${s}/const`,
		error: `Instance does not match ${JSON.stringify(h)}.`
	}) : e !== h && K.push({
		instanceLocation: o,
		keyword: "const",
		keywordLocation: `${s}/const`,
		error: `Instance does not match ${JSON.stringify(h)}.`
	})), g !== void 0 && (u === "object" || u === "array" ? g.some((t) => J(e, t)) || K.push({
		instanceLocation: o,
		keyword: "enum",
		keywordLocation: `${s}/enum`,
		error: `Instance does not match any of ${JSON.stringify(g)}.`
	}) : g.some((t) => e === t) || K.push({
		instanceLocation: o,
		keyword: "enum",
		keywordLocation: `${s}/enum`,
		error: `Instance does not match any of ${JSON.stringify(g)}.`
	})), ee !== void 0) {
		let t = `${s}/not`;
		$(e, ee, n, r, i, a, o, t).valid && K.push({
			instanceLocation: o,
			keyword: "not",
			keywordLocation: t,
			error: "Instance matched \"not\" schema."
		});
	}
	let q = [];
	if (te !== void 0) {
		let t = `${s}/anyOf`, l = K.length, u = !1;
		for (let [s, l] of te.entries()) {
			let d = Object.create(c), f = $(e, l, n, r, i, p === !0 ? a : null, o, `${t}/${s}`, d);
			K.push(...f.errors), u ||= f.valid, f.valid && q.push(d);
		}
		u ? K.length = l : K.splice(l, 0, {
			instanceLocation: o,
			keyword: "anyOf",
			keywordLocation: t,
			error: "Instance does not match any subschemas."
		});
	}
	if (ne !== void 0) {
		let t = `${s}/allOf`, l = K.length, u = !0;
		for (let [s, l] of ne.entries()) {
			let d = Object.create(c), f = $(e, l, n, r, i, p === !0 ? a : null, o, `${t}/${s}`, d);
			K.push(...f.errors), u &&= f.valid, f.valid && q.push(d);
		}
		u ? K.length = l : K.splice(l, 0, {
			instanceLocation: o,
			keyword: "allOf",
			keywordLocation: t,
			error: "Instance does not match every subschema."
		});
	}
	if (v !== void 0) {
		let t = `${s}/oneOf`, l = K.length, u = v.filter((s, l) => {
			let u = Object.create(c), d = $(e, s, n, r, i, p === !0 ? a : null, o, `${t}/${l}`, u);
			return K.push(...d.errors), d.valid && q.push(u), d.valid;
		}).length;
		u === 1 ? K.length = l : K.splice(l, 0, {
			instanceLocation: o,
			keyword: "oneOf",
			keywordLocation: t,
			error: `Instance does not match exactly one subschema (${u} matches).`
		});
	}
	if ((u === "object" || u === "array") && Object.assign(c, ...q), y !== void 0) {
		let t = `${s}/if`, l = Object.create(null);
		if ($(e, y, n, r, i, a, o, t, l).valid) {
			if (Object.assign(c, l), b !== void 0) {
				let l = $(e, b, n, r, i, a, o, `${s}/then`, c);
				l.valid || K.push({
					instanceLocation: o,
					keyword: "if",
					keywordLocation: t,
					error: "Instance does not match \"then\" schema."
				}, ...l.errors);
			}
		} else if (x !== void 0) {
			let l = $(e, x, n, r, i, a, o, `${s}/else`, c);
			l.valid || K.push({
				instanceLocation: o,
				keyword: "if",
				keywordLocation: t,
				error: "Instance does not match \"else\" schema."
			}, ...l.errors);
		}
	}
	if (u === "object") {
		if (_ !== void 0) for (let t of _) Q(e, t) || K.push({
			instanceLocation: o,
			keyword: "required",
			keywordLocation: `${s}/required`,
			error: `Instance does not have required property "${t}".`
		});
		let t = Object.keys(e);
		if (E !== void 0 && t.length < E && K.push({
			instanceLocation: o,
			keyword: "minProperties",
			keywordLocation: `${s}/minProperties`,
			error: `Instance does not have at least ${E} properties.`
		}), D !== void 0 && t.length > D && K.push({
			instanceLocation: o,
			keyword: "maxProperties",
			keywordLocation: `${s}/maxProperties`,
			error: `Instance does not have at least ${D} properties.`
		}), O !== void 0) {
			let t = `${s}/propertyNames`;
			for (let s in e) {
				let e = `${o}/${Y(s)}`, c = $(s, O, n, r, i, a, e, t);
				c.valid || K.push({
					instanceLocation: o,
					keyword: "propertyNames",
					keywordLocation: t,
					error: `Property name "${s}" does not match schema.`
				}, ...c.errors);
			}
		}
		if (k !== void 0) {
			let t = `${s}/dependantRequired`;
			for (let n in k) if (Q(e, n)) {
				let r = k[n];
				for (let i of r) Q(e, i) || K.push({
					instanceLocation: o,
					keyword: "dependentRequired",
					keywordLocation: t,
					error: `Instance has "${n}" but does not have "${i}".`
				});
			}
		}
		if (ie !== void 0) for (let [t, l] of Object.entries(ie)) {
			let u = `${s}/dependentSchemas`;
			if (Q(e, t)) {
				let s = $(e, l, n, r, i, a, o, `${u}/${Y(t)}`, c);
				s.valid || K.push({
					instanceLocation: o,
					keyword: "dependentSchemas",
					keywordLocation: u,
					error: `Instance has "${t}" but does not match dependant schema.`
				}, ...s.errors);
			}
		}
		if (A !== void 0) {
			let t = `${s}/dependencies`;
			for (let s in A) if (Q(e, s)) {
				let c = A[s];
				if (Array.isArray(c)) for (let n of c) Q(e, n) || K.push({
					instanceLocation: o,
					keyword: "dependencies",
					keywordLocation: t,
					error: `Instance has "${s}" but does not have "${n}".`
				});
				else {
					let l = $(e, c, n, r, i, a, o, `${t}/${Y(s)}`);
					l.valid || K.push({
						instanceLocation: o,
						keyword: "dependencies",
						keywordLocation: t,
						error: `Instance has "${s}" but does not match dependant schema.`
					}, ...l.errors);
				}
			}
		}
		let l = Object.create(null), u = !1;
		if (C !== void 0) {
			let t = `${s}/properties`;
			for (let [s, d] of Object.entries(C)) {
				if (!Q(e, s)) continue;
				let f = `${o}/${Y(s)}`, p = $(e[s], d, n, r, i, a, f, `${t}/${Y(s)}`);
				if (l[s] = !0, p.valid) c[s] = !0;
				else if (u = i, K.push({
					instanceLocation: o,
					keyword: "properties",
					keywordLocation: t,
					error: `Property "${s}" does not match schema.`
				}, ...p.errors), u) break;
			}
		}
		if (!u && w !== void 0) {
			let t = `${s}/patternProperties`;
			for (let [s, d] of Object.entries(w)) {
				let f = new RegExp(s, "u");
				for (let p in e) {
					if (!f.test(p)) continue;
					let m = `${o}/${Y(p)}`, h = $(e[p], d, n, r, i, a, m, `${t}/${Y(s)}`);
					l[p] = !0, h.valid ? c[p] = !0 : (u = i, K.push({
						instanceLocation: o,
						keyword: "patternProperties",
						keywordLocation: t,
						error: `Property "${p}" matches pattern "${s}" but does not match associated schema.`
					}, ...h.errors));
				}
			}
		}
		if (!u && re !== void 0) {
			let t = `${s}/additionalProperties`;
			for (let s in e) {
				if (l[s]) continue;
				let d = `${o}/${Y(s)}`, f = $(e[s], re, n, r, i, a, d, t);
				f.valid ? c[s] = !0 : (u = i, K.push({
					instanceLocation: o,
					keyword: "additionalProperties",
					keywordLocation: t,
					error: `Property "${s}" does not match additional properties schema.`
				}, ...f.errors));
			}
		} else if (!u && T !== void 0) {
			let t = `${s}/unevaluatedProperties`;
			for (let s in e) if (!c[s]) {
				let l = `${o}/${Y(s)}`, u = $(e[s], T, n, r, i, a, l, t);
				u.valid ? c[s] = !0 : K.push({
					instanceLocation: o,
					keyword: "unevaluatedProperties",
					keywordLocation: t,
					error: `Property "${s}" does not match unevaluated properties schema.`
				}, ...u.errors);
			}
		}
	} else if (u === "array") {
		I !== void 0 && e.length > I && K.push({
			instanceLocation: o,
			keyword: "maxItems",
			keywordLocation: `${s}/maxItems`,
			error: `Array has too many items (${e.length} > ${I}).`
		}), F !== void 0 && e.length < F && K.push({
			instanceLocation: o,
			keyword: "minItems",
			keywordLocation: `${s}/minItems`,
			error: `Array has too few items (${e.length} < ${F}).`
		});
		let t = e.length, l = 0, u = !1;
		if (j !== void 0) {
			let d = `${s}/prefixItems`, f = Math.min(j.length, t);
			for (; l < f; l++) {
				let t = $(e[l], j[l], n, r, i, a, `${o}/${l}`, `${d}/${l}`);
				if (c[l] = !0, !t.valid && (u = i, K.push({
					instanceLocation: o,
					keyword: "prefixItems",
					keywordLocation: d,
					error: "Items did not match schema."
				}, ...t.errors), u)) break;
			}
		}
		if (M !== void 0) {
			let d = `${s}/items`;
			if (Array.isArray(M)) {
				let s = Math.min(M.length, t);
				for (; l < s; l++) {
					let t = $(e[l], M[l], n, r, i, a, `${o}/${l}`, `${d}/${l}`);
					if (c[l] = !0, !t.valid && (u = i, K.push({
						instanceLocation: o,
						keyword: "items",
						keywordLocation: d,
						error: "Items did not match schema."
					}, ...t.errors), u)) break;
				}
			} else for (; l < t; l++) {
				let t = $(e[l], M, n, r, i, a, `${o}/${l}`, d);
				if (c[l] = !0, !t.valid && (u = i, K.push({
					instanceLocation: o,
					keyword: "items",
					keywordLocation: d,
					error: "Items did not match schema."
				}, ...t.errors), u)) break;
			}
			if (!u && ae !== void 0) {
				let d = `${s}/additionalItems`;
				for (; l < t; l++) {
					let t = $(e[l], ae, n, r, i, a, `${o}/${l}`, d);
					c[l] = !0, t.valid || (u = i, K.push({
						instanceLocation: o,
						keyword: "additionalItems",
						keywordLocation: d,
						error: "Items did not match additional items schema."
					}, ...t.errors));
				}
			}
		}
		if (se !== void 0) {
			if (t === 0 && N === void 0) K.push({
				instanceLocation: o,
				keyword: "contains",
				keywordLocation: `${s}/contains`,
				error: "Array is empty. It must contain at least one item matching the schema."
			});
			else if (N !== void 0 && t < N) K.push({
				instanceLocation: o,
				keyword: "minContains",
				keywordLocation: `${s}/minContains`,
				error: `Array has less items (${t}) than minContains (${N}).`
			});
			else {
				let l = `${s}/contains`, u = K.length, d = 0;
				for (let s = 0; s < t; s++) {
					let t = $(e[s], se, n, r, i, a, `${o}/${s}`, l);
					t.valid ? (c[s] = !0, d++) : K.push(...t.errors);
				}
				d >= (N || 0) && (K.length = u), N === void 0 && d === 0 ? K.splice(u, 0, {
					instanceLocation: o,
					keyword: "contains",
					keywordLocation: l,
					error: "Array does not contain item matching schema."
				}) : N !== void 0 && d < N ? K.push({
					instanceLocation: o,
					keyword: "minContains",
					keywordLocation: `${s}/minContains`,
					error: `Array must contain at least ${N} items matching schema. Only ${d} items were found.`
				}) : P !== void 0 && d > P && K.push({
					instanceLocation: o,
					keyword: "maxContains",
					keywordLocation: `${s}/maxContains`,
					error: `Array may contain at most ${P} items matching schema. ${d} items were found.`
				});
			}
		}
		if (!u && oe !== void 0) {
			let u = `${s}/unevaluatedItems`;
			for (; l < t; l++) {
				if (c[l]) continue;
				let t = $(e[l], oe, n, r, i, a, `${o}/${l}`, u);
				c[l] = !0, t.valid || K.push({
					instanceLocation: o,
					keyword: "unevaluatedItems",
					keywordLocation: u,
					error: "Items did not match unevaluated items schema."
				}, ...t.errors);
			}
		}
		if (ce) for (let n = 0; n < t; n++) {
			let r = e[n], i = typeof r == "object" && !!r;
			for (let a = 0; a < t; a++) {
				if (n === a) continue;
				let t = e[a];
				(r === t || i && typeof t == "object" && t && J(r, t)) && (K.push({
					instanceLocation: o,
					keyword: "uniqueItems",
					keywordLocation: `${s}/uniqueItems`,
					error: `Duplicate items at indexes ${n} and ${a}.`
				}), n = 2 ** 53 - 1, a = 2 ** 53 - 1);
			}
		}
	} else if (u === "number") n === "4" ? (L !== void 0 && (z === !0 && e <= L || e < L) && K.push({
		instanceLocation: o,
		keyword: "minimum",
		keywordLocation: `${s}/minimum`,
		error: `${e} is less than ${z ? "or equal to " : ""} ${L}.`
	}), R !== void 0 && (B === !0 && e >= R || e > R) && K.push({
		instanceLocation: o,
		keyword: "maximum",
		keywordLocation: `${s}/maximum`,
		error: `${e} is greater than ${B ? "or equal to " : ""} ${R}.`
	})) : (L !== void 0 && e < L && K.push({
		instanceLocation: o,
		keyword: "minimum",
		keywordLocation: `${s}/minimum`,
		error: `${e} is less than ${L}.`
	}), R !== void 0 && e > R && K.push({
		instanceLocation: o,
		keyword: "maximum",
		keywordLocation: `${s}/maximum`,
		error: `${e} is greater than ${R}.`
	}), z !== void 0 && e <= z && K.push({
		instanceLocation: o,
		keyword: "exclusiveMinimum",
		keywordLocation: `${s}/exclusiveMinimum`,
		error: `${e} is less than ${z}.`
	}), B !== void 0 && e >= B && K.push({
		instanceLocation: o,
		keyword: "exclusiveMaximum",
		keywordLocation: `${s}/exclusiveMaximum`,
		error: `${e} is greater than or equal to ${B}.`
	})), V !== void 0 && (eo(e, V) || K.push({
		instanceLocation: o,
		keyword: "multipleOf",
		keywordLocation: `${s}/multipleOf`,
		error: `${e} is not a multiple of ${V}.`
	}));
	else if (u === "string") {
		let t = H === void 0 && U === void 0 ? 0 : ua(e);
		H !== void 0 && t < H && K.push({
			instanceLocation: o,
			keyword: "minLength",
			keywordLocation: `${s}/minLength`,
			error: `String is too short (${t} < ${H}).`
		}), U !== void 0 && t > U && K.push({
			instanceLocation: o,
			keyword: "maxLength",
			keywordLocation: `${s}/maxLength`,
			error: `String is too long (${t} > ${U}).`
		}), W !== void 0 && !new RegExp(W, "u").test(e) && K.push({
			instanceLocation: o,
			keyword: "pattern",
			keywordLocation: `${s}/pattern`,
			error: "String does not match pattern."
		}), S !== void 0 && ra[S] && !ra[S](e) && K.push({
			instanceLocation: o,
			keyword: "format",
			keywordLocation: `${s}/format`,
			error: `String does not match format "${S}".`
		});
	}
	return {
		valid: K.length === 0,
		errors: K
	};
}
// web/node_modules/@cfworker/json-schema/dist/esm/validator.js
var to = class {
	schema;
	draft;
	shortCircuit;
	lookup;
	constructor(e, t = "2019-09", n = !0) {
		this.schema = e, this.draft = t, this.shortCircuit = n, this.lookup = X(e);
	}
	validate(e) {
		return $(e, this.schema, this.draft, this.lookup, this.shortCircuit);
	}
	addSchema(e, t) {
		t && (e = {
			...e,
			$id: t
		}), X(e, this.lookup);
	}
};
function no(e, t) {
	let n = function(e, t) {
		try {
			return new to(structuredClone(e), "2020-12").validate(t).errors.at(-1);
		} catch (e) {
			throw e instanceof URIError ? new T("invalid_input", "Names must be valid Unicode.") : e;
		}
	}(e, t);
	if (n) {
		let e = decodeURI(n.instanceLocation.slice(2)).replaceAll("/", "."), t = n.keyword === "false" ? "There is no such argument." : n.error;
		throw new T("invalid_input", e ? `${e}: ${t}` : t);
	}
	let r = Object.entries(e.properties ?? {}).flatMap(([e, t]) => typeof t == "object" && "default" in t ? [[e, structuredClone(t.default)]] : []);
	return {
		...Object.fromEntries(r),
		...t
	};
}
function ro(e) {
	let { name: t, title: n, description: r, readOnly: i = !1, untrusted: a = !1, consequential: o = !1 } = e, s = {
		type: "object",
		properties: {},
		additionalProperties: !1,
		...e.inputSchema
	};
	return W({
		name: t,
		title: n,
		description: r,
		inputSchema: s,
		annotations: {
			readOnlyHint: i,
			untrustedContentHint: a,
			consequentialHint: o
		}
	}, async (t, n) => e.execute(no(s, t), { signal: n }));
}
// web/client/watch.ts
var io = [
	"unavailable",
	"timeout",
	"rate_limited"
], ao = (e) => JSON.stringify(e, (e, t) => t?.constructor === Object ? Object.fromEntries(Object.entries(t).sort(([e], [t]) => e < t ? -1 : 1)) : t);
function oo(e, t, n) {
	let r = new AbortController(), { signal: i } = r, a, s, c, l = 0, d;
	async function f() {
		let r;
		clearTimeout(d);
		try {
			a = await u.call(e, t ?? {}, {
				signal: i,
				query: !0
			}), l = 0;
		} catch (e) {
			if (i.aborted) return;
			r = E(e), io.includes(r.code) && (d = setTimeout(p, Math.min(1e3 * 2 ** l++, 3e4)));
		}
		i.aborted || n({
			data: a,
			error: r,
			loading: !1
		});
	}
	function p() {
		return i.aborted ? Promise.resolve() : s ? c ??= s.then(() => (c = void 0, p())) : (s = f().catch(console.error).then(() => {
			s = void 0;
		}), o(s), s);
	}
	function m() {
		let { toolName: r, toolInput: i, toolResult: o } = S.get();
		!a && o && r === e && ao(i ?? {}) === ao(t ?? {}) && (a = o, n({
			data: a,
			error: void 0,
			loading: !1
		}));
	}
	let h = [te(p), S.subscribe(m)];
	return m(), p(), {
		refetch: p,
		stop() {
			r.abort(), clearTimeout(d);
			for (let e of h) e();
		}
	};
}
// web/client/hooks.ts
function so(i) {
	let [a, s] = r({ value: i }), c = n([]).current, l = n(!1);
	t(() => {
		let e = () => {
			for (let e of c.splice(0)) e();
		};
		return l.current = !0, e(), () => {
			l.current = !1, e();
		};
	}, [a]);
	let u = e((e) => {
		l.current && o(new Promise((e) => c.push(e))), s({ value: e });
	}, [c]);
	return [a.value, u];
}
function co(e) {
	let [n, i] = r(e.get);
	return t(() => {
		let t = () => i(e.get());
		return t(), e.subscribe(t);
	}, [e]), n;
}
function lo(r, ...[i, a]) {
	let o = ao(i ?? {}), s = a?.enabled ?? !0, [c, l] = so(void 0), u = n(void 0);
	t(() => {
		if (s) return u.current = oo(r, JSON.parse(o), (e) => l({
			...e,
			name: r,
			key: o
		})), u.current.stop;
	}, [
		r,
		o,
		s,
		l
	]);
	let d = e(async () => u.current?.refetch(), []), f = s && c?.name === r, p = f && c.key === o;
	return {
		data: f ? c.data : void 0,
		error: p ? c.error : void 0,
		loading: s && !p,
		refetch: d
	};
}
function uo(t) {
	let [i, a] = r({ pending: !1 }), o = n(0), s = e((e) => {
		a((t) => ({
			...t,
			...e,
			pending: o.current > 0
		}));
	}, []), c = e(async (...[e, n]) => {
		let r = (e) => {
			s({ progress: e }), n?.onProgress?.(e);
		}, i = {};
		o.current++, s({ error: void 0 });
		try {
			return await u.call(t, e ?? {}, {
				...n,
				onProgress: r
			});
		} catch (e) {
			n?.signal?.aborted || (i = { error: E(e) });
		} finally {
			o.current--, s({
				...i,
				progress: void 0
			});
		}
	}, [t, s]), l = e(() => s({ error: void 0 }), [s]);
	return {
		...i,
		run: c,
		reset: l
	};
}
function es(e) {
	let r = n(e), [, i] = so(void 0);
	t(() => {
		r.current = e;
	});
	let a = JSON.stringify(e);
	t(() => ro({
		...JSON.parse(a),
		async execute(e, t) {
			let n = await r.current.execute(e, t);
			return i(void 0), n;
		}
	}), [a, i]);
}
var ts = () => co(S), ns = () => co(C);
function rs(t, r) {
	let i = n(r).current, a = e((e) => Object.hasOwn(e, t) ? e[t] : i, [t, i]), o = e((e) => nr.setViewState({ [t]: e instanceof Function ? e(a(w.get())) : e }), [t, a]);
	return [a(co(w)), o];
}
// web/client/index.ts
(function() {
	if (typeof document > "u") return;
	let e = document.getElementById("bothways-page")?.textContent, t = !e && parent !== window && !function() {
		let e = document.currentScript;
		return e instanceof HTMLScriptElement && e.src.startsWith(`${origin}/bothways/client.js`);
	}(), n = matchMedia("(prefers-color-scheme: dark)"), r = () => S.set({ theme: n.matches ? "dark" : "light" });
	S.set({
		locale: navigator.language,
		timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone
	}), r(), t || n.addEventListener("change", r), function(e) {
		u = e;
	}(t ? dn() : ue(e ? JSON.parse(e) : void 0)), (t || e) && (S.subscribe(er), er());
})();
export { T as ToolError, tr as call, nr as host, ee as onChange, ro as registerSiteTool, uo as useAction, ts as useHost, lo as useQuery, ns as useSession, es as useSiteTool, rs as useViewState, oo as watch };
/*!
@cfworker/json-schema

Licence: MIT
*/
