import { useCallback as e, useLayoutEffect as t, useRef as n, useState as r } from "react";
// web/client/manifest.ts
var i = "";
function a(e) {
	i = `/${e}`.replace(/^\/+/, "/").replace(/\/+$/, "");
}
var o = (e) => `${location.origin}${i}${e}`, s = (e) => o(`/bothways/${e}`), c = 5e3, l = /* @__PURE__ */ new Set();
function u(e) {
	let t = () => l.delete(n), n = e.then(t, t);
	l.add(n);
}
function d() {
	return new Promise((e) => {
		let { port1: t, port2: n } = new MessageChannel();
		t.onmessage = () => e(t.close()), n.postMessage(0);
	});
}
async function f(e) {
	do
		await Promise.all(l), await d();
	while (l.size && Date.now() < e);
}
function p() {
	return new Promise((e) => {
		let t = setTimeout(e, c);
		f(Date.now() + c).then(() => e(clearTimeout(t)));
	});
}
// web/client/surface.ts
var m, h = /* @__PURE__ */ new Set(), g = () => Promise.allSettled([...h].map(async (e) => e())), _ = /* @__PURE__ */ new Set(), v = /* @__PURE__ */ new Set(), y;
function b(e) {
	for (let t of [...e]) u((async () => t())().catch(console.error));
}
function x(e, t) {
	let n = () => t();
	return e.add(n), m.follow(), () => void e.delete(n);
}
var ee = (e) => x(_, e), te = (e) => x(v, e), ne = () => _.size + v.size > 0;
function S() {
	b(v), b(_);
}
function C(e) {
	if (e === y) return !1;
	let t = y === void 0;
	return y = e, t ? b(v) : S(), !0;
}
function w(e) {
	(e === void 0 || e !== y) && (y = e ?? y, S());
}
// web/client/state.ts
function T(e) {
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
var E = T({
	surface: "page",
	ready: !1,
	theme: "light",
	locale: "en",
	timeZone: "UTC",
	displayMode: "fullscreen",
	availableDisplayModes: ["fullscreen"]
}), D = T({
	user: null,
	accountUrl: null,
	loginUrl: null,
	signedOut: !1
}), O = T({});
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
		if (t !== parent || (n?.type === "bothways:theme" && E.set({ theme: n.theme }), n?.type !== "bothways:call-site-tool")) return;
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
var k = class extends Error {
	name = "ToolError";
	code;
	constructor(e, t) {
		super(t), this.code = e;
	}
	get displayMessage() {
		let [e = "", ...t] = this.message.split(/(?<=[.?!]) /), n = [e, ...t.filter((e) => !/[a-z]_[a-z]|\bthe user\b/i.test(e))].join(" ");
		return n.charAt(0).toUpperCase() + n.slice(1);
	}
};
function A(e) {
	return e instanceof k ? e : e instanceof DOMException && e.name === "AbortError" ? new k("unavailable", "The call was cancelled. Check whether it took effect.") : (console.error(e), new k("internal", "Something went wrong in the page."));
}
var ie = () => new k("unauthenticated", "You are signed out."), ae = () => new k("unavailable", "This may not have been saved."), j = (e) => new k("invalid_input", `${e} is not read-only, so it cannot be a query. Use useAction or call.`), oe = 500, se = 3e4, M = { "Bothways-Own-Headers": "1" }, N, P, F, I = Promise.resolve(!0), L;
function R({ headers: e, basePath: t }) {
	t !== void 0 && a(t), e && L && (N || (setInterval(V, oe), addEventListener("pagehide", V)), N = e, V());
}
var z = () => N !== void 0, B = () => ({
	...P,
	...N && M
});
function V() {
	if (N) return F ??= (async () => N())().catch(() => void 0).then((e) => {
		F = void 0;
		let t = Object.fromEntries(Object.entries(e ?? {}).filter(([, e]) => e));
		JSON.stringify(t) !== JSON.stringify(P) && (P = t, H(), L?.());
	});
}
function H() {
	return I = I.then(() => fetch(s("session"), {
		method: "POST",
		headers: B(),
		keepalive: !0,
		signal: AbortSignal.timeout(se)
	})).then((e) => e.ok, () => !1);
}
var U = () => I, W = {
	email: "email",
	uri: "url",
	date: "date"
}, ce = "box-sizing:border-box;width:26rem;max-width:calc(100vw - 2rem);margin:auto;padding:1.25rem;\n  border:1px solid var(--edge,GrayText);border-radius:12px;box-shadow:0 12px 40px #0005;\n  background:var(--surface,Canvas);color:var(--text,CanvasText);overflow-wrap:anywhere";
function G(e, t, ...n) {
	let r = document.createElement(e);
	return Object.assign(r, Object.fromEntries(Object.entries(t).filter(([, e]) => e != null))), r.append(...n), r;
}
function le(e, t) {
	let n = e.type === "array", r = [e.default].flat(), i = G("select", { multiple: n }, ...n ? [] : [G("option", { value: "" })]);
	t.forEach((e, t) => {
		i.append(G("option", {
			value: t,
			selected: r.includes(e)
		}, String(e)));
	});
	let a = () => [...i.selectedOptions].flatMap(({ value: e }) => e ? [t[+e]] : []);
	return [i, n ? a : () => a()[0]];
}
function K(e) {
	let t = (e.items ?? e).enum;
	if (t) return le(e, t);
	if (e.type === "boolean") {
		let t = G("input", {
			type: "checkbox",
			checked: e.default
		});
		return [t, () => t.checked];
	}
	let n = e.type === "number" || e.type === "integer", r = G("input", {
		type: n ? "number" : W[e.format ?? ""],
		step: e.type === "number" ? "any" : void 0,
		value: e.default,
		min: e.minimum,
		max: e.maximum,
		minLength: e.minLength,
		maxLength: e.maxLength
	});
	return [r, () => r.value === "" ? void 0 : n ? r.valueAsNumber : r.value];
}
function q(e, t, n) {
	let [r, i] = K(t), a = t.type === "boolean", o = t.title ?? e;
	r.required = n && !a;
	let s = a ? G("label", {}, r, ` ${o}`) : G("label", { style: "display:grid;gap:.25rem" }, o, r);
	return t.description && s.append(G("small", { style: "display:block" }, t.description)), {
		name: e,
		label: s,
		read: i
	};
}
function ue({ message: e, schema: t }, n) {
	let r = Object.entries(t.properties ?? {}).map(([e, n]) => q(e, n, t.required?.includes(e) ?? !1)), i = G("button", { type: "button" }, "Decline"), a = G("button", { className: "primary" }, r.length ? "Send" : "Confirm"), o = G("form", { style: "display:grid;grid-template-columns:minmax(0,1fr);gap:1rem;margin:0" }, G("p", { style: "margin:0;font-weight:600;white-space:pre-wrap" }, e), ...r.map(({ label: e }) => e), G("div", { style: "display:flex;justify-content:end;gap:.5rem" }, i, a)), s = G("dialog", {
		style: ce,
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
var de = 4e3;
async function* et(e) {
	let t = e.pipeThrough(new TextDecoderStream()).getReader(), n = "";
	for (let e = await t.read(); !e.done; e = await t.read()) {
		let t = (n + e.value).split("\n");
		n = t.pop() ?? "", yield* t;
	}
	yield n;
}
async function tt(e, t) {
	if (!e.body || !e.headers.get("content-type")?.includes("ndjson")) return e.json();
	let n = {};
	for await (let r of et(e.body)) r && (n = JSON.parse(r)), r && n.progress && t?.(n.progress);
	return n;
}
function nt({ user: e }, t) {
	return {
		...B(),
		Accept: t.onProgress ? "application/x-ndjson, application/json" : "application/json",
		"Bothways-Surface": t.surface ?? "page",
		...e && { "Bothways-User": encodeURIComponent(e.id) }
	};
}
async function rt(e, t, n, r) {
	let { signal: i, onProgress: a, query: o, idempotencyKey: c } = r, l = e.tools.find((e) => e.name === t), u = l?.readOnly;
	if (o && u === !1) throw j(t);
	let d = s(`call/${encodeURIComponent(t)}`), f = `${d}?arguments=${encodeURIComponent(JSON.stringify(n))}`, p = nt(e, r);
	l?.retrySafe && c && (p["Idempotency-Key"] = c);
	async function m(e) {
		let t = await ((u || o) && !e && f.length <= de ? fetch(f, {
			headers: p,
			signal: i,
			cache: "no-store"
		}) : fetch(d, {
			method: "POST",
			headers: {
				...p,
				"Content-Type": "application/json"
			},
			body: JSON.stringify({
				arguments: n,
				answers: e
			}),
			signal: i
		})).then((e) => tt(e, a)).catch(() => ({}));
		if (i?.throwIfAborted(), t?.error?.code) throw new k(t.error.code, t.error.message);
		if (t?.data || t?.question) return t;
		throw new k("unavailable", `The server did not answer. ${u || o ? "Try again." : "Check whether the change was saved before trying again."}`);
	}
	let h = {}, g = await m();
	for (; g.question;) h[g.question.key] = await ue(g.question, i), g = await m(h);
	return !u && !o && w(g.revision), g.data;
}
// web/client/page-login.ts
var it = "bothways:return", at = 9e5, ot = 15e3;
function st(e) {
	try {
		e(sessionStorage);
	} catch (e) {
		console.warn("The session storage cannot be used.", e);
	}
}
function ct() {
	let [e] = performance.getEntriesByType("navigation");
	if (e?.type === "navigate") for (let t of [e.name, document.referrer]) {
		let e = t.startsWith(`${location.origin}/`) && new URL(t).searchParams.get("next");
		if (!e || !URL.canParse(e, t)) continue;
		let n = new URL(e, t).href;
		if (n.startsWith(s(""))) {
			st((e) => e.setItem(it, JSON.stringify({
				url: n,
				at: Date.now()
			})));
			return;
		}
	}
}
function lt() {
	st((e) => {
		let { url: t, at: n } = JSON.parse(e.getItem(it) ?? "{}");
		t && (e.removeItem(it), Date.now() - n > at || U().then((e) => e || H()).then((e) => e && location.replace(t)));
	});
}
function ut(e, t) {
	let n, r = new PerformanceObserver((t) => {
		t.getEntries().some(({ name: e, initiatorType: t }) => ["fetch", "xmlhttprequest"].includes(t) && !e.startsWith(s(""))) && e();
	});
	addEventListener("submit", ({ target: e }) => {
		e instanceof Element && e.querySelector("[type=password], [autocomplete$=password]") && (r.observe({ entryTypes: ["resource"] }), clearTimeout(n), n = setTimeout(() => r.disconnect(), ot));
	}, !0), document.addEventListener("visibilitychange", () => document.hidden || t());
	let i = location.pathname + location.hash;
	globalThis.navigation?.addEventListener("currententrychange", () => {
		let e = i;
		(i = location.pathname + location.hash) !== e && t();
	});
}
// web/client/page-stream.ts
var dt = 4401, en = 500, tn = 5e3, nn = 3e4;
function rn() {
	let e = new AbortController(), { signal: t } = e, n, r, i = 0, a = !1, o = !1, c = !1;
	function l() {
		o = !0, n?.close(), D.get().user && D.set({ signedOut: !0 });
	}
	function u() {
		(c = z()) ? n?.close() : l();
	}
	let d = (e) => [void 0, e].includes(D.get().user?.id);
	function f({ revision: e, user: t }) {
		let { signedOut: n } = D.get();
		if (!d(t)) {
			l();
			return;
		}
		let r = a || n;
		a = o = !1, n && D.set({ signedOut: !1 }), !C(e) && r && S();
	}
	function p() {
		clearTimeout(r);
		let e = Math.min(en * 2 ** i++, document.hidden ? nn : tn);
		o || (r = setTimeout(h, e * (1 - Math.random() / 4)));
	}
	function m() {
		if (n || o || t.aborted) return;
		n = new WebSocket(s("changes").replace("http", "ws"));
		let e = setTimeout(() => n?.close(), tn);
		n.onmessage = ({ data: t }) => {
			clearTimeout(e);
			let n = JSON.parse(t);
			if (!d(n.user)) return u();
			i = 0, f(n);
		}, n.onclose = ({ code: r }) => {
			clearTimeout(e), n = void 0, t.aborted || (r === dt && u(), p());
		};
	}
	async function h() {
		clearTimeout(r), await V();
		try {
			let e = await fetch(s("revision"), {
				headers: B(),
				cache: "no-store",
				signal: AbortSignal.timeout(nn)
			}), n = e.ok ? await e.json() : void 0;
			if (t.aborted) return;
			e.status === 401 ? l() : n ? f(n) : a = !0;
		} catch {
			a = !0;
		}
		n || t.aborted || (p(), c && !o && (c = !await H()), m());
	}
	return addEventListener("online", h, { signal: t }), document.addEventListener("visibilitychange", () => document.hidden || h(), { signal: t }), U().then(m), {
		check: h,
		stop() {
			e.abort(), clearTimeout(r), n?.close();
		}
	};
}
// web/client/site-tools.ts
var an;
async function on(e, t, n, r) {
	try {
		let i = await e(t ?? {}, n);
		return r || await p(), i === void 0 ? {} : i && typeof i == "object" && !Array.isArray(i) ? i : { result: i };
	} catch (e) {
		let { code: t, message: n } = A(e);
		return { error: {
			code: t,
			message: n
		} };
	}
}
async function sn(e, t, n) {
	await m.ready;
	let r = function() {
		let e = parent === window ? document.modelContext : an;
		return typeof e?.registerTool == "function" ? e : void 0;
	}();
	if (!r || n.aborted) return;
	let { name: i, title: a, description: o, inputSchema: s, annotations: c, readOnly: l = !1 } = e, u = (e, n) => on(t, e, n?.signal ?? new AbortController().signal, l);
	try {
		await r.registerTool({
			name: i,
			title: a ?? void 0,
			description: o,
			inputSchema: s,
			annotations: c,
			execute: u
		}, { signal: n });
	} catch (e) {
		n.aborted || console.error(`The site tool ${i} could not be registered.`, e);
	}
}
function cn(e, t) {
	let n, r = () => {
		D.get().signedOut ? (n?.abort(), n = void 0) : n || (n = new AbortController(), sn(e, t, n.signal));
	}, i = D.subscribe(r);
	return r(), () => {
		i(), n?.abort();
	};
}
// web/client/page.ts
var ln = 3e4, un;
async function dn() {
	await V(), await un?.();
}
async function er() {
	let e = await (await fetch(s("manifest"), {
		headers: {
			...B(),
			...M
		},
		cache: "no-store",
		signal: AbortSignal.timeout(ln)
	}).catch(() => void 0))?.json().catch(() => void 0);
	if (e?.tools) return e;
	let { code: t = "unavailable", message: n = "The server did not answer. Try again." } = e?.error ?? {};
	throw new k(t, n);
}
function tr(e) {
	return Object.assign(document.createElement("a"), e).click(), !0;
}
function nr({ originTrial: e, framed: t }) {
	if (t && parent !== window && function(e) {
		an = e;
	}(re()), e) {
		let t = {
			httpEquiv: "origin-trial",
			content: e
		};
		document.head.append(Object.assign(document.createElement("meta"), t));
	}
}
function rr({ tools: e }) {
	return e.filter((e) => e.siteTool).map((e) => cn(e, (t, n) => m.call(e.name, t, {
		signal: n,
		surface: "site_tool"
	})));
}
var ir = ({ user: e, tools: t }) => JSON.stringify([e?.id, t]);
function ar(e) {
	let t, n, r = [], i, o = !1, s, c = 0;
	function l() {
		o = !0, E.get().ready && (i ??= rn());
	}
	function u(e, t) {
		i?.stop(), i = void 0;
		for (let e of r) e();
		e.user && e.user.id !== t.user?.id && (D.set({ signedOut: !0 }), O.set(Object.fromEntries(Object.keys(O.get()).map((e) => [e, void 0]))));
	}
	function d(t) {
		let { app: i, user: a, accountUrl: d, loginUrl: f, revision: p } = t, m = n;
		if (n = t, c = 0, a && !e && lt(), m && ir(m) === ir(t) && !D.get().signedOut) return t;
		m ? u(m, t) : nr(t);
		let h = `bothways:${i}:${a?.id}`;
		s = h;
		let g = JSON.parse(JSON.stringify(O.get()));
		return st((e) => O.set({
			...JSON.parse(e.getItem(h) ?? "{}"),
			...g
		})), D.set({
			user: a,
			accountUrl: d,
			loginUrl: f,
			signedOut: !1
		}), E.set({ ready: !0 }), function(e) {
			y = e;
		}(m ? void 0 : p ?? void 0), m && C(p ?? 0), queueMicrotask(() => {
			r = rr(t);
		}), (a || o) && l(), t;
	}
	function f() {
		let e = Promise.resolve().then(V).then(() => t === e ? er() : p()).then((n) => t === e ? d(n) : p(), (n) => {
			if (t !== e) return t ?? Promise.reject(n);
			throw t = void 0, n.code === "unavailable" && c < 5 && setTimeout(() => p().catch(m), 1e3 * 2 ** c++), n;
		});
		return t = e, e;
	}
	let p = () => t ?? f(), m = (e) => console.warn(`The server's tools are not available. ${e.message}`), h = () => f().catch(m);
	return un = f, function(e) {
		L = e;
	}(h), e ? (a(e.basePath ?? ""), t = Promise.resolve(d(e))) : (queueMicrotask(ct), ut(() => n?.loginUrl && h(), () => n?.loginUrl && (n.user ? i?.check() : h()))), addEventListener("pagehide", g), {
		ready: p().catch(m),
		async call(e, t, r) {
			try {
				let i = n?.user;
				await V();
				let a = await p();
				if (r.surface === "site_tool" && i && i.id !== a.user?.id) throw new k("unauthenticated", "The user whom this tool was offered to has signed out.");
				return await rt(a, e, t, r);
			} catch (e) {
				throw e instanceof k && e.code === "unauthenticated" && i?.check(), e;
			}
		},
		isRetrySafe: async (e) => (await p()).tools.some((t) => t.name === e && t.retrySafe),
		follow: l,
		saveViewState: (e) => st((t) => s && t.setItem(s, JSON.stringify(e))),
		openLink: async (e) => tr({
			href: e,
			target: "_blank",
			rel: "noreferrer"
		}),
		async download(e, t, n) {
			let r = URL.createObjectURL(new Blob([n], { type: t }));
			return setTimeout(() => URL.revokeObjectURL(r), 6e4), tr({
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
var or = 33e4, sr = /* @__PURE__ */ new Map(), cr = 0, lr = (e) => parent.postMessage(JSON.parse(JSON.stringify({
	jsonrpc: "2.0",
	...e
})), "*"), ur = (e, t = {}) => lr({
	method: e,
	params: t
});
function dr(e, t, n) {
	return new Promise((r, i) => {
		n?.throwIfAborted();
		let a = ++cr;
		lr({
			id: a,
			method: e,
			params: t
		});
		let o = () => {
			sr.delete(a), clearTimeout(l), n?.removeEventListener("abort", c);
		}, s = (e) => {
			o(), ur("notifications/cancelled", { requestId: a }), i(e);
		}, c = () => s(n?.reason), l = setTimeout(() => s(new k("timeout", "The chat did not answer. Check whether the call took effect.")), or);
		n?.addEventListener("abort", c), sr.set(a, ({ result: e, error: t }) => {
			o(), t ? i(new k("unavailable", `The chat could not pass this on: ${t.message}`)) : r(e);
		});
	});
}
function ei(e) {
	addEventListener("message", async ({ source: t, data: n }) => {
		if (t !== parent || n?.jsonrpc !== "2.0") return;
		let { id: r, method: i, params: a } = n;
		if (i === void 0) return sr.get(r)?.(n);
		let o = Object.hasOwn(e, i);
		o && await e[i]?.(a ?? {}), r !== void 0 && lr(o ? {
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
var ti = /* @__PURE__ */ new Map(), ni = 0;
function ri(e) {
	if (!e.isError) return;
	let t = e._meta?.["bothways/error"];
	if (t) return new k(t.code, t.message);
	let n = e.content?.find((e) => e.type === "text")?.text ?? "The tool failed.", [, r = "internal", i = n] = n.match(/^([a-z_]+): (.*)$/s) ?? [];
	return new k(r, i);
}
function ii(e) {
	let { progressToken: t, progress: n, total: r, message: i } = e;
	ti.get(t)?.({
		done: n,
		total: r,
		message: i
	});
}
async function ai(e, t, n, r) {
	let { signal: i, onProgress: a, query: o } = n;
	if (o && r) throw j(e);
	let s = a && ++ni;
	a && ti.set(s, a);
	let c = await dr("tools/call", {
		name: e,
		arguments: t,
		_meta: {
			"bothways/surface": "widget",
			progressToken: s
		}
	}, i).finally(() => ti.delete(s)), l = ri(c);
	if (l) throw l;
	return r && w(c._meta?.["bothways/revision"]), c.structuredContent ?? {};
}
// web/client/widget-poll.ts
var oi = 1e3, si = 15e3, ci = 6e4;
function li(e, t) {
	let n = performance.now(), r = -1e400, i = !0, a = !1, o;
	function s() {
		if (clearTimeout(o), a || t.aborted) return;
		let e = function(e, t) {
			return t ? ci : Math.min(Math.max(e / 4, oi), si);
		}(performance.now() - n, document.hidden || !i);
		o = setTimeout(c, Math.max(0, r + e - performance.now()));
	}
	async function c() {
		a = !0;
		let t = ne() ? await e().catch(() => void 0) : void 0;
		r = performance.now(), t !== void 0 && C(t) && (n = r), a = !1, s();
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
var ui = {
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
}, di = [
	"theme",
	"locale",
	"timeZone",
	"displayMode",
	"availableDisplayModes",
	"containerDimensions",
	"safeAreaInsets"
];
function ea(e) {
	for (let [t, n] of Object.entries(e.styles?.variables ?? {})) n && t.startsWith("--") && document.documentElement.style.setProperty(t, n);
	E.set(Object.fromEntries(di.filter((t) => e[t]).map((t) => [t, e[t]])));
}
function ta(e) {
	E.set({
		toolInput: e.arguments ?? {},
		toolResult: void 0,
		toolError: void 0
	});
}
function na(e) {
	let t = e._meta?.["bothways/tool"] ?? E.get().toolName, n = ri(e);
	E.set({
		toolName: t,
		toolError: n,
		toolResult: n ? void 0 : e.structuredContent
	}), !n && !e._meta?.["bothways/readOnly"] && w(void 0);
}
function ra() {
	let e = document.documentElement, t, n = () => {
		let n = e.style.height;
		e.style.height = "max-content";
		let r = Math.ceil(e.getBoundingClientRect().height);
		e.style.height = n, r !== t && ur("ui/notifications/size-changed", { height: r }), t = r;
	}, r = () => {
		let t = new ResizeObserver(n);
		t.observe(e), t.observe(document.body), n();
	};
	document.body ? r() : addEventListener("DOMContentLoaded", r);
}
async function ia() {
	let { hostContext: e = {}, hostCapabilities: t = {} } = await dr("ui/initialize", ui);
	return O.set({
		...e.viewState,
		...O.get()
	}), ea(e), E.set({
		ready: !0,
		toolName: e.toolInfo?.tool.name
	}), ur("ui/notifications/initialized"), ra(), t;
}
function aa() {
	let e = new AbortController(), t = {
		ping() {},
		"notifications/progress": ii,
		"ui/notifications/host-context-changed": ea,
		"ui/notifications/tool-input-partial": ta,
		"ui/notifications/tool-input": ta,
		"ui/notifications/tool-result": na,
		"ui/notifications/tool-cancelled": () => E.set({ toolError: new k("unavailable", "The call was cancelled.") }),
		"ui/resource-teardown"() {
			return e.abort(), g();
		}
	};
	E.set({
		surface: "widget",
		displayMode: "inline",
		availableDisplayModes: ["inline"]
	}), ei(t);
	let n = ia(), r = !1, i = document.querySelector("meta[name=bothways-writes]")?.content.split(" ") ?? [], a = (e, t, r) => n.then(() => ai(e, t, r, i.includes(e))), o = (e, t) => n.then(() => dr(e, t)).then((e) => !e?.isError).catch(() => !1);
	return {
		ready: n,
		call: a,
		isRetrySafe: async () => !1,
		follow() {
			if (r) return;
			r = !0;
			let t = () => a("bothways_revision", {}, {});
			li(async () => (await t()).revision, e.signal);
		},
		async saveViewState() {
			let { viewState: e } = await n;
			e && !e.readOnly && !await o("ui/set-view-state", { state: O.get() }) && console.warn(`The host did not keep the view state. It takes up to ${e.maxBytes} bytes.`);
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
			if (await n, !E.get().availableDisplayModes.includes(e)) return;
			let t = await dr("ui/request-display-mode", { mode: e }).catch(() => void 0);
			t && E.set({ displayMode: t.mode });
		}
	};
}
function oa() {
	let { theme: e, surface: t, displayMode: n } = E.get();
	Object.assign(document.documentElement.dataset, {
		theme: e,
		surface: t,
		displayMode: n
	});
}
// web/client/call.ts
var sa = [500, 1500], ca = () => crypto.getRandomValues(/* @__PURE__ */ new Uint32Array(4)).join("-"), la = async (e) => m.isRetrySafe(e).catch(() => void 0);
async function ua(e, ...[t, n]) {
	let r = {
		...n,
		idempotencyKey: n?.idempotencyKey ?? ca()
	}, i = [...sa], { user: a } = D.get();
	async function o() {
		for (let t = i.shift(); t; t = i.shift()) {
			let r = await la(e);
			if (r === !1) break;
			if (await new Promise((e) => setTimeout(e, t)), n?.signal?.throwIfAborted(), r) return !a || a.id === D.get().user?.id;
		}
		return !1;
	}
	for (;;) try {
		return await m.call(e, t ?? {}, r);
	} catch (e) {
		if (!(e instanceof k && e.code === "unavailable" && await o())) throw e;
	}
}
// web/client/clicks.ts
var da = "button, a[href], summary, input[type=checkbox]";
function eo() {
	let e = new AbortController(), t = {
		capture: !0,
		signal: e.signal
	};
	function n(e, t) {
		t && e.target instanceof Element && e.target.closest(da) && (e.target.closest("[data-repeatable]") || (e.preventDefault(), e.stopImmediatePropagation()));
	}
	return addEventListener("mousedown", (e) => n(e, e.detail > 1), t), addEventListener("click", (e) => n(e, e.detail > 1), t), addEventListener("keydown", (e) => n(e, e.repeat && e.key === "Enter"), t), () => e.abort();
}
// web/client/host.ts
var to = {
	get context() {
		return E.get();
	},
	get session() {
		return D.get();
	},
	subscribe(e) {
		let t = [
			E,
			D,
			O
		].map((t) => t.subscribe(e));
		return () => {
			for (let e of t) e();
		};
	},
	get viewState() {
		return O.get();
	},
	setViewState(e) {
		O.set(e), m.saveViewState(O.get());
	},
	async openLink(e) {
		let t;
		try {
			t = new URL(e, E.get().surface === "page" ? location.href : void 0);
		} catch {
			return !1;
		}
		return /^(https?|mailto):$/.test(t.protocol) && m.openLink(t.href);
	},
	sendMessage: (e) => m.sendMessage(e),
	setModelContext: (e, t) => m.setModelContext(e, t),
	async requestDisplayMode(e) {
		return await m.requestDisplayMode(e), E.get().displayMode;
	},
	download: (e, t, n) => m.download(e, t, n),
	onTeardown(e) {
		return h.add(e), () => void h.delete(e);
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
var no = /^[A-Za-z0-9._~!$&'()*+,;=:@/?-]$/, ro = /^%[0-9A-Fa-f]{2}$/, io = /^[A-Za-z0-9._~-]$/;
function ao(e) {
	let t = "";
	for (let n = 0; n < e.length;) {
		let r = e[n], i = e.slice(n, n + 3);
		if (r === "%" && ro.test(i)) {
			let e = String.fromCharCode(parseInt(i.slice(1), 16));
			t += io.test(e) ? e : i.toUpperCase(), n += 3;
			continue;
		}
		let a = String.fromCodePoint(e.codePointAt(n));
		t += no.test(a) ? a : encodeURIComponent(a), n += a.length;
	}
	return t;
}
function oo(e, t) {
	let n = new URL(e, t.href);
	return n.hash = n.hash ? ao(n.hash.slice(1)) : "", n;
}
var so = {
	prefixItems: !0,
	items: !0,
	allOf: !0,
	anyOf: !0,
	oneOf: !0
}, co = {
	$defs: !0,
	definitions: !0,
	properties: !0,
	patternProperties: !0,
	dependentSchemas: !0
}, lo = {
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
}, uo = typeof self < "u" && self.location && self.location.origin !== "null" ? new URL(self.location.origin + self.location.pathname + location.search) : new URL("https://github.com/cfworker");
function X(e, t = Object.create(null), n = uo, r = "", i = !0) {
	if (e && typeof e == "object" && !Array.isArray(e)) {
		let a = e.$id || e.id;
		if (a && i) {
			let o = oo(a, n);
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
		let t = oo(e.$ref, n);
		Object.defineProperty(e, "__absolute_ref__", {
			enumerable: !1,
			value: t.href
		});
	}
	if (e.$recursiveRef && e.__absolute_recursive_ref__ === void 0) {
		let t = oo(e.$recursiveRef, n);
		Object.defineProperty(e, "__absolute_recursive_ref__", {
			enumerable: !1,
			value: t.href
		});
	}
	if (e.$anchor && i) {
		let r = oo("#" + e.$anchor, n);
		t[r.href] = e;
	}
	for (let a in e) {
		if (lo[a]) continue;
		let o = `${r}/${Y(a)}`, s = e[a];
		if (Array.isArray(s)) {
			if (so[a]) {
				let e = s.length;
				for (let r = 0; r < e; r++) X(s[r], t, n, `${o}/${r}`, i);
			}
		} else if (co[a]) for (let e in s) X(s[e], t, n, `${o}/${Y(e)}`, i);
		else X(s, t, n, o, i);
	}
	return t;
}
// web/node_modules/@cfworker/json-schema/dist/esm/format.js
var es = /^(\d\d\d\d)-(\d\d)-(\d\d)$/, ts = [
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
], ns = /^(\d\d):(\d\d):(\d\d)(\.\d+)?(z|([+-])(\d\d):(\d\d))?$/i, rs = /^(?=.{1,253}$)[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.[a-z0-9](?:[-0-9a-z]{0,61}[0-9a-z])?)*$/i, is = /^(?:[a-z][a-z0-9+\-.]*:)?(?:\/\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:]|%[0-9a-f]{2})*@)?(?:\[(?:(?:(?:(?:[0-9a-f]{1,4}:){6}|::(?:[0-9a-f]{1,4}:){5}|(?:[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){4}|(?:(?:[0-9a-f]{1,4}:){0,1}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){3}|(?:(?:[0-9a-f]{1,4}:){0,2}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){2}|(?:(?:[0-9a-f]{1,4}:){0,3}[0-9a-f]{1,4})?::[0-9a-f]{1,4}:|(?:(?:[0-9a-f]{1,4}:){0,4}[0-9a-f]{1,4})?::)(?:[0-9a-f]{1,4}:[0-9a-f]{1,4}|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?))|(?:(?:[0-9a-f]{1,4}:){0,5}[0-9a-f]{1,4})?::[0-9a-f]{1,4}|(?:(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{1,4})?::)|[Vv][0-9a-f]+\.[a-z0-9\-._~!$&'()*+,;=:]+)\]|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)|(?:[a-z0-9\-._~!$&'"()*+,;=]|%[0-9a-f]{2})*)(?::\d*)?(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*|\/(?:(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*)?|(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'"()*+,;=:@]|%[0-9a-f]{2})*)*)?(?:\?(?:[a-z0-9\-._~!$&'"()*+,;=:@/?]|%[0-9a-f]{2})*)?(?:#(?:[a-z0-9\-._~!$&'"()*+,;=:@/?]|%[0-9a-f]{2})*)?$/i, as = /^(?:(?:[^\x00-\x20\x7f"<>%\\^`{|}]|%[0-9a-f]{2})|\{[+#./;?&=,!@|]?(?:[a-z0-9_]|%[0-9a-f]{2})+(?:\.(?:[a-z0-9_]|%[0-9a-f]{2})+)*(?::[1-9][0-9]{0,3}|\*)?(?:,(?:[a-z0-9_]|%[0-9a-f]{2})+(?:\.(?:[a-z0-9_]|%[0-9a-f]{2})+)*(?::[1-9][0-9]{0,3}|\*)?)*\})*$/i, os = /^(?:(?:https?|ftp):\/\/)(?:\S+(?::\S*)?@)?(?:(?!10(?:\.\d{1,3}){3})(?!127(?:\.\d{1,3}){3})(?!169\.254(?:\.\d{1,3}){2})(?!192\.168(?:\.\d{1,3}){2})(?!172\.(?:1[6-9]|2\d|3[0-1])(?:\.\d{1,3}){2})(?:[1-9]\d?|1\d\d|2[01]\d|22[0-3])(?:\.(?:1?\d{1,2}|2[0-4]\d|25[0-5])){2}(?:\.(?:[1-9]\d?|1\d\d|2[0-4]\d|25[0-4]))|(?:(?:[a-z\u{00a1}-\u{ffff}0-9]+-?)*[a-z\u{00a1}-\u{ffff}0-9]+)(?:\.(?:[a-z\u{00a1}-\u{ffff}0-9]+-?)*[a-z\u{00a1}-\u{ffff}0-9]+)*(?:\.(?:[a-z\u{00a1}-\u{ffff}]{2,})))(?::\d{2,5})?(?:\/[^\s]*)?$/iu, ss = /^[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}$/i, cs = /^(?:\/(?:[^~/]|~0|~1)*)*$/, ls = /^#(?:\/(?:[a-z0-9_\-.!$&'()*+,;:=@]|%[0-9a-f]{2}|~0|~1)*)*$/i, us = /^(?:0|[1-9][0-9]*)(?:#|(?:\/(?:[^~/]|~0|~1)*)*)$/, ds = /^("(?:[\x20-\x21\x23-\x5b\x5d-\x7e]|\\[\x20-\x7e])*"|[a-z0-9.!#$%&'*+/=?^_`{|}~-]+)@(.+)$/i, ec = (e) => {
	let t = e.match(ds);
	if (!t) return !1;
	let n = t[1], r = t[2];
	if (!n || !r || n.length > 64 || r.length > 253 || n[0] !== "\"" && (n[0] === "." || n.endsWith(".") || n.includes(".."))) return !1;
	if (r.startsWith("[") && r.endsWith("]")) {
		let e = r.slice(1, -1);
		return /^ipv6:/i.test(e) ? nc.test(e.slice(5)) : tc.test(e);
	}
	return rs.test(r);
}, tc = /^(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)$/, nc = /^((([0-9a-f]{1,4}:){7}([0-9a-f]{1,4}|:))|(([0-9a-f]{1,4}:){6}(:[0-9a-f]{1,4}|((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})|:))|(([0-9a-f]{1,4}:){5}(((:[0-9a-f]{1,4}){1,2})|:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})|:))|(([0-9a-f]{1,4}:){4}(((:[0-9a-f]{1,4}){1,3})|((:[0-9a-f]{1,4})?:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){3}(((:[0-9a-f]{1,4}){1,4})|((:[0-9a-f]{1,4}){0,2}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){2}(((:[0-9a-f]{1,4}){1,5})|((:[0-9a-f]{1,4}){0,3}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(([0-9a-f]{1,4}:){1}(((:[0-9a-f]{1,4}){1,6})|((:[0-9a-f]{1,4}){0,4}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:))|(:(((:[0-9a-f]{1,4}){1,7})|((:[0-9a-f]{1,4}){0,5}:((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}))|:)))$/i;
function Z(e) {
	return e.test.bind(e);
}
var rc = {
	date: ic,
	time: ac.bind(void 0, !0),
	"date-time": function(e) {
		let [t, n, r] = e.split(oc);
		return t !== void 0 && n !== void 0 && r === void 0 && ic(t) && ac(!0, n);
	},
	duration: (e) => /^P(?:\d+W|(?:(?:\d+Y(?:\d+M(?:\d+D)?)?|\d+M(?:\d+D)?|\d+D)(?:T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S))?|T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)))$/.test(e),
	uri: function(e) {
		return sc.test(e) && cc.test(e);
	},
	"uri-reference": Z(is),
	"uri-template": Z(as),
	url: Z(os),
	email: ec,
	hostname: Z(rs),
	ipv4: Z(tc),
	ipv6: Z(nc),
	regex: function(e) {
		if (lc.test(e)) return !1;
		try {
			return new RegExp(e, "u"), !0;
		} catch {
			return !1;
		}
	},
	uuid: Z(ss),
	"json-pointer": Z(cs),
	"json-pointer-uri-fragment": Z(ls),
	"relative-json-pointer": Z(us)
};
function ic(e) {
	let t = e.match(es);
	if (!t) return !1;
	let n = t[1], r = t[2], i = t[3];
	if (!n || !r || !i) return !1;
	let a = +n, o = +r, s = +i, c = o == 2 && a % 4 == 0 && (a % 100 != 0 || a % 400 == 0) ? 29 : ts[o];
	return o >= 1 && o <= 12 && s >= 1 && c !== void 0 && s <= c;
}
function ac(e, t) {
	let n = t.match(ns);
	if (!n) return !1;
	let r = n[1], i = n[2], a = n[3];
	if (!r || !i || !a) return !1;
	let o = +r, s = +i, c = +a, l = n[5], u = n[6], d = +(n[7] ?? 0), f = +(n[8] ?? 0);
	if (o > 23 || s > 59 || c > 60 || d > 23 || f > 59 || e && l === void 0) return !1;
	if (c < 60) return !0;
	let p = u === "+" ? 1 : u === "-" ? -1 : 0;
	return (o * 60 + s - p * (d * 60 + f) + 1440) % 1440 == 1439;
}
var oc = /t|\s/i, sc = /\/|:/, cc = /^(?:[a-z][a-z0-9+\-.]*:)(?:\/\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:]|%[0-9a-f]{2})*@)?(?:\[(?:(?:(?:(?:[0-9a-f]{1,4}:){6}|::(?:[0-9a-f]{1,4}:){5}|(?:[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){4}|(?:(?:[0-9a-f]{1,4}:){0,1}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){3}|(?:(?:[0-9a-f]{1,4}:){0,2}[0-9a-f]{1,4})?::(?:[0-9a-f]{1,4}:){2}|(?:(?:[0-9a-f]{1,4}:){0,3}[0-9a-f]{1,4})?::[0-9a-f]{1,4}:|(?:(?:[0-9a-f]{1,4}:){0,4}[0-9a-f]{1,4})?::)(?:[0-9a-f]{1,4}:[0-9a-f]{1,4}|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?))|(?:(?:[0-9a-f]{1,4}:){0,5}[0-9a-f]{1,4})?::[0-9a-f]{1,4}|(?:(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{1,4})?::)|[Vv][0-9a-f]+\.[a-z0-9\-._~!$&'()*+,;=:]+)\]|(?:(?:25[0-5]|2[0-4]\d|[01]?\d\d?)\.){3}(?:25[0-5]|2[0-4]\d|[01]?\d\d?)|(?:[a-z0-9\-._~!$&'()*+,;=]|%[0-9a-f]{2})*)(?::\d*)?(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*|\/(?:(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*)?|(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})+(?:\/(?:[a-z0-9\-._~!$&'()*+,;=:@]|%[0-9a-f]{2})*)*)(?:\?(?:[a-z0-9\-._~!$&'()*+,;=:@/?]|%[0-9a-f]{2})*)?(?:#(?:[a-z0-9\-._~!$&'()*+,;=:@/?]|%[0-9a-f]{2})*)?$/i, lc = /[^\\]\\Z/;
// web/node_modules/@cfworker/json-schema/dist/esm/ucs2-length.js
function uc(e) {
	let t = 0, n = e.length, r = 0, i;
	for (; r < n;) t++, (i = e.charCodeAt(r++)) >= 55296 && i <= 56319 && r < n && ((i = e.charCodeAt(r)) & 64512) == 56320 && r++;
	return t;
}
// web/node_modules/@cfworker/json-schema/dist/esm/validate.js
function Q(e, t) {
	return Object.prototype.hasOwnProperty.call(e, t);
}
function dc(e) {
	let t = Math.abs(e).toString().split("e"), n = t[0], r = t[1] ?? "0", i = n.indexOf("."), a = i === -1 ? 0 : n.length - i - 1;
	return [BigInt(n.replace(".", "")), Number(r) - a];
}
function el(e, t) {
	if (!Number.isFinite(e) || !Number.isFinite(t) || t <= 0) return !1;
	let [n, r] = dc(e), [i, a] = dc(t), o = r - a;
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
	let { $ref: d, $recursiveRef: f, $recursiveAnchor: p, type: m, const: h, enum: g, required: _, not: v, anyOf: y, allOf: b, oneOf: x, if: ee, then: te, else: ne, format: S, properties: C, patternProperties: w, additionalProperties: T, unevaluatedProperties: E, minProperties: D, maxProperties: O, propertyNames: re, dependentRequired: k, dependentSchemas: A, dependencies: ie, prefixItems: ae, items: j, additionalItems: oe, unevaluatedItems: se, contains: M, minContains: N, maxContains: P, minItems: F, maxItems: I, uniqueItems: L, minimum: R, maximum: z, exclusiveMinimum: B, exclusiveMaximum: V, multipleOf: H, minLength: U, maxLength: W, pattern: ce, __absolute_ref__: G, __absolute_recursive_ref__: le } = t, K = [];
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
	})), v !== void 0) {
		let t = `${s}/not`;
		$(e, v, n, r, i, a, o, t).valid && K.push({
			instanceLocation: o,
			keyword: "not",
			keywordLocation: t,
			error: "Instance matched \"not\" schema."
		});
	}
	let q = [];
	if (y !== void 0) {
		let t = `${s}/anyOf`, l = K.length, u = !1;
		for (let [s, l] of y.entries()) {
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
	if (b !== void 0) {
		let t = `${s}/allOf`, l = K.length, u = !0;
		for (let [s, l] of b.entries()) {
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
	if (x !== void 0) {
		let t = `${s}/oneOf`, l = K.length, u = x.filter((s, l) => {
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
	if ((u === "object" || u === "array") && Object.assign(c, ...q), ee !== void 0) {
		let t = `${s}/if`, l = Object.create(null);
		if ($(e, ee, n, r, i, a, o, t, l).valid) {
			if (Object.assign(c, l), te !== void 0) {
				let l = $(e, te, n, r, i, a, o, `${s}/then`, c);
				l.valid || K.push({
					instanceLocation: o,
					keyword: "if",
					keywordLocation: t,
					error: "Instance does not match \"then\" schema."
				}, ...l.errors);
			}
		} else if (ne !== void 0) {
			let l = $(e, ne, n, r, i, a, o, `${s}/else`, c);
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
		if (D !== void 0 && t.length < D && K.push({
			instanceLocation: o,
			keyword: "minProperties",
			keywordLocation: `${s}/minProperties`,
			error: `Instance does not have at least ${D} properties.`
		}), O !== void 0 && t.length > O && K.push({
			instanceLocation: o,
			keyword: "maxProperties",
			keywordLocation: `${s}/maxProperties`,
			error: `Instance does not have at least ${O} properties.`
		}), re !== void 0) {
			let t = `${s}/propertyNames`;
			for (let s in e) {
				let e = `${o}/${Y(s)}`, c = $(s, re, n, r, i, a, e, t);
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
		if (A !== void 0) for (let [t, l] of Object.entries(A)) {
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
		if (ie !== void 0) {
			let t = `${s}/dependencies`;
			for (let s in ie) if (Q(e, s)) {
				let c = ie[s];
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
		if (!u && T !== void 0) {
			let t = `${s}/additionalProperties`;
			for (let s in e) {
				if (l[s]) continue;
				let d = `${o}/${Y(s)}`, f = $(e[s], T, n, r, i, a, d, t);
				f.valid ? c[s] = !0 : (u = i, K.push({
					instanceLocation: o,
					keyword: "additionalProperties",
					keywordLocation: t,
					error: `Property "${s}" does not match additional properties schema.`
				}, ...f.errors));
			}
		} else if (!u && E !== void 0) {
			let t = `${s}/unevaluatedProperties`;
			for (let s in e) if (!c[s]) {
				let l = `${o}/${Y(s)}`, u = $(e[s], E, n, r, i, a, l, t);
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
		if (ae !== void 0) {
			let d = `${s}/prefixItems`, f = Math.min(ae.length, t);
			for (; l < f; l++) {
				let t = $(e[l], ae[l], n, r, i, a, `${o}/${l}`, `${d}/${l}`);
				if (c[l] = !0, !t.valid && (u = i, K.push({
					instanceLocation: o,
					keyword: "prefixItems",
					keywordLocation: d,
					error: "Items did not match schema."
				}, ...t.errors), u)) break;
			}
		}
		if (j !== void 0) {
			let d = `${s}/items`;
			if (Array.isArray(j)) {
				let s = Math.min(j.length, t);
				for (; l < s; l++) {
					let t = $(e[l], j[l], n, r, i, a, `${o}/${l}`, `${d}/${l}`);
					if (c[l] = !0, !t.valid && (u = i, K.push({
						instanceLocation: o,
						keyword: "items",
						keywordLocation: d,
						error: "Items did not match schema."
					}, ...t.errors), u)) break;
				}
			} else for (; l < t; l++) {
				let t = $(e[l], j, n, r, i, a, `${o}/${l}`, d);
				if (c[l] = !0, !t.valid && (u = i, K.push({
					instanceLocation: o,
					keyword: "items",
					keywordLocation: d,
					error: "Items did not match schema."
				}, ...t.errors), u)) break;
			}
			if (!u && oe !== void 0) {
				let d = `${s}/additionalItems`;
				for (; l < t; l++) {
					let t = $(e[l], oe, n, r, i, a, `${o}/${l}`, d);
					c[l] = !0, t.valid || (u = i, K.push({
						instanceLocation: o,
						keyword: "additionalItems",
						keywordLocation: d,
						error: "Items did not match additional items schema."
					}, ...t.errors));
				}
			}
		}
		if (M !== void 0) {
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
					let t = $(e[s], M, n, r, i, a, `${o}/${s}`, l);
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
		if (!u && se !== void 0) {
			let u = `${s}/unevaluatedItems`;
			for (; l < t; l++) {
				if (c[l]) continue;
				let t = $(e[l], se, n, r, i, a, `${o}/${l}`, u);
				c[l] = !0, t.valid || K.push({
					instanceLocation: o,
					keyword: "unevaluatedItems",
					keywordLocation: u,
					error: "Items did not match unevaluated items schema."
				}, ...t.errors);
			}
		}
		if (L) for (let n = 0; n < t; n++) {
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
	} else if (u === "number") n === "4" ? (R !== void 0 && (B === !0 && e <= R || e < R) && K.push({
		instanceLocation: o,
		keyword: "minimum",
		keywordLocation: `${s}/minimum`,
		error: `${e} is less than ${B ? "or equal to " : ""} ${R}.`
	}), z !== void 0 && (V === !0 && e >= z || e > z) && K.push({
		instanceLocation: o,
		keyword: "maximum",
		keywordLocation: `${s}/maximum`,
		error: `${e} is greater than ${V ? "or equal to " : ""} ${z}.`
	})) : (R !== void 0 && e < R && K.push({
		instanceLocation: o,
		keyword: "minimum",
		keywordLocation: `${s}/minimum`,
		error: `${e} is less than ${R}.`
	}), z !== void 0 && e > z && K.push({
		instanceLocation: o,
		keyword: "maximum",
		keywordLocation: `${s}/maximum`,
		error: `${e} is greater than ${z}.`
	}), B !== void 0 && e <= B && K.push({
		instanceLocation: o,
		keyword: "exclusiveMinimum",
		keywordLocation: `${s}/exclusiveMinimum`,
		error: `${e} is less than ${B}.`
	}), V !== void 0 && e >= V && K.push({
		instanceLocation: o,
		keyword: "exclusiveMaximum",
		keywordLocation: `${s}/exclusiveMaximum`,
		error: `${e} is greater than or equal to ${V}.`
	})), H !== void 0 && (el(e, H) || K.push({
		instanceLocation: o,
		keyword: "multipleOf",
		keywordLocation: `${s}/multipleOf`,
		error: `${e} is not a multiple of ${H}.`
	}));
	else if (u === "string") {
		let t = U === void 0 && W === void 0 ? 0 : uc(e);
		U !== void 0 && t < U && K.push({
			instanceLocation: o,
			keyword: "minLength",
			keywordLocation: `${s}/minLength`,
			error: `String is too short (${t} < ${U}).`
		}), W !== void 0 && t > W && K.push({
			instanceLocation: o,
			keyword: "maxLength",
			keywordLocation: `${s}/maxLength`,
			error: `String is too long (${t} > ${W}).`
		}), ce !== void 0 && !new RegExp(ce, "u").test(e) && K.push({
			instanceLocation: o,
			keyword: "pattern",
			keywordLocation: `${s}/pattern`,
			error: "String does not match pattern."
		}), S !== void 0 && rc[S] && !rc[S](e) && K.push({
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
var tl = class {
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
function nl(e, t) {
	let n = function(e, t) {
		try {
			return new tl(structuredClone(e), "2020-12").validate(t).errors.at(-1);
		} catch (e) {
			throw e instanceof URIError ? new k("invalid_input", "Names must be valid Unicode.") : e;
		}
	}(e, t);
	if (n) {
		let e = decodeURI(n.instanceLocation.slice(2)).replaceAll("/", "."), t = n.keyword === "false" ? "There is no such argument." : n.error;
		throw new k("invalid_input", e ? `${e}: ${t}` : t);
	}
	let r = Object.entries(e.properties ?? {}).flatMap(([e, t]) => typeof t == "object" && "default" in t ? [[e, structuredClone(t.default)]] : []);
	return {
		...Object.fromEntries(r),
		...t
	};
}
function rl(e) {
	let { name: t, title: n, description: r, readOnly: i = !1, untrusted: a = !1, consequential: o = !1 } = e, s = {
		type: "object",
		properties: {},
		additionalProperties: !1,
		...e.inputSchema
	};
	return cn({
		name: t,
		title: n,
		description: r,
		inputSchema: s,
		annotations: {
			readOnlyHint: i,
			untrustedContentHint: a,
			consequentialHint: o
		}
	}, async (t, n) => e.execute(nl(s, t), { signal: n }));
}
// web/client/watch.ts
var il = [
	"unavailable",
	"timeout",
	"rate_limited"
], al = (e) => JSON.stringify(e, (e, t) => t?.constructor === Object ? Object.fromEntries(Object.entries(t).sort(([e], [t]) => e < t ? -1 : 1)) : t);
function ol(e, t, n) {
	let r = new AbortController(), { signal: i } = r, a, o, s, c = 0, l = 0, d;
	async function f() {
		let r, o = l;
		clearTimeout(d);
		try {
			let n = await m.call(e, t ?? {}, {
				signal: i,
				query: !0
			});
			if (o !== l) return;
			a = n, c = 0;
		} catch (e) {
			if (i.aborted) return;
			r = A(e), il.includes(r.code) && (d = setTimeout(p, Math.min(1e3 * 2 ** c++, 3e4)));
		}
		i.aborted || n({
			data: a,
			error: r,
			loading: !1
		});
	}
	function p() {
		return i.aborted ? Promise.resolve() : o ? s ??= o.then(() => (s = void 0, p())) : (o = f().catch(console.error).then(() => {
			o = void 0;
		}), u(o), o);
	}
	function h() {
		let { toolName: r, toolInput: i, toolResult: o } = E.get();
		!a && o && r === e && al(i ?? {}) === al(t ?? {}) && (a = o, n({
			data: a,
			error: void 0,
			loading: !1
		}));
	}
	let g = [
		te(p),
		E.subscribe(h),
		D.subscribe(function() {
			D.get().signedOut && (l++, a = void 0, n({
				data: a,
				error: ie(),
				loading: !1
			}));
		})
	];
	return h(), p(), {
		refetch: p,
		stop() {
			r.abort(), clearTimeout(d);
			for (let e of g) e();
		}
	};
}
// web/client/hooks.ts
function sl(i) {
	let [a, o] = r({ value: i }), s = n([]).current, c = n(!1);
	t(() => {
		let e = () => {
			for (let e of s.splice(0)) e();
		};
		return c.current = !0, e(), () => {
			c.current = !1, e();
		};
	}, [a]);
	let l = e((e) => {
		c.current && u(new Promise((e) => s.push(e))), o({ value: e });
	}, [s]);
	return [a.value, l];
}
function cl(e) {
	let [n, i] = r(e.get);
	return t(() => {
		let t = () => i(e.get());
		return t(), e.subscribe(t);
	}, [e]), n;
}
function ll(r, ...[i, a]) {
	let o = al(i ?? {}), s = a?.enabled ?? !0, [c, l] = sl(void 0), u = n(void 0);
	t(() => {
		if (s) return u.current = ol(r, JSON.parse(o), (e) => l({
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
function ul(t) {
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
			return await ua(t, e, {
				...n,
				onProgress: r
			});
		} catch (e) {
			n?.signal?.aborted || (i = { error: A(e) });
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
function dl(e) {
	let r = n(e), [, i] = sl(void 0);
	t(() => {
		r.current = e;
	});
	let a = JSON.stringify(e);
	t(() => rl({
		...JSON.parse(a),
		async execute(e, t) {
			let n = await r.current.execute(e, t);
			return i(void 0), n;
		}
	}), [a, i]);
}
var eu = () => cl(E), tu = () => cl(D);
function nu(t, r) {
	let i = n(r).current, a = e((e) => Object.hasOwn(e, t) ? e[t] : i, [t, i]), o = e((e) => to.setViewState({ [t]: e instanceof Function ? e(a(O.get())) : e }), [t, a]);
	return [a(cl(O)), o];
}
// web/client/outbox.ts
var ru = 36e5, iu = /* @__PURE__ */ new Set();
function au(e, n) {
	let [i, a] = nu(`bothways:outbox:${e}`, void 0), [o, s] = r({}), [c] = r({ onSaved: n });
	c.onSaved = n;
	let l = (e, t) => s((n) => ({
		...n,
		[e]: t
	})), u = (e) => a((t) => t?.filter((t) => t.key !== e));
	async function d({ key: t, args: n }) {
		l(t);
		try {
			let r = await ua(e, n, { idempotencyKey: t });
			await p(), u(t), c.onSaved?.(r);
		} catch (e) {
			l(t, A(e));
		}
	}
	return t(() => {
		for (let t of i ?? []) iu.has(t.key) || (iu.add(t.key), la(e).then((e) => e && Date.now() - t.at < ru ? d(t) : l(t.key, ae())));
	}), {
		entries: (i ?? []).map(({ key: e, args: t }) => ({
			key: e,
			args: t,
			error: o[e]
		})),
		send(e) {
			let t = {
				key: ca(),
				args: e,
				at: Date.now()
			};
			iu.add(t.key), a((e) => [...e ?? [], t]), d(t);
		},
		retry(e) {
			let t = i?.find((t) => t.key === e);
			t && o[e] && d(t);
		},
		discard: u
	};
}
// web/client/index.ts
(function() {
	if (typeof document > "u") return;
	let e = document.getElementById("bothways-page")?.textContent, t = function() {
		let e = document.currentScript;
		if (e instanceof HTMLScriptElement && e.src.startsWith(`${origin}/`)) return /^(.*)\/bothways\/client\.js$/.exec(new URL(e.src).pathname)?.[1];
	}(), n = !e && parent !== window && t === void 0, r = matchMedia("(prefers-color-scheme: dark)"), i = () => E.set({ theme: r.matches ? "dark" : "light" });
	E.set({
		locale: navigator.language,
		timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone
	}), i(), a(t ?? ""), n || r.addEventListener("change", i), function(e) {
		m = e;
	}(n ? aa() : ar(e ? JSON.parse(e) : void 0)), (n || e) && (E.subscribe(oa), oa());
})();
export { k as ToolError, ua as call, R as configure, to as host, eo as ignoreDoubleClicks, ee as onChange, o as pageUrl, dn as refreshSession, rl as registerSiteTool, p as settled, ul as useAction, eu as useHost, au as useOutbox, ll as useQuery, tu as useSession, dl as useSiteTool, nu as useViewState, ol as watch };
/*!
@cfworker/json-schema

Licence: MIT
*/
