"""A Flask site as it was before Bothways. Anyone may sign in as `first`, with no password."""

import secrets

from flask import Flask, abort, redirect, request, session

site = Flask(__name__)
site.secret_key = secrets.token_hex()
NOTES = {"first": ["Water the plants"]}


@site.route("/login", methods=["GET", "POST"])
def login():
    if request.method == "GET":
        return '<!doctype html><title>Notes</title><form method="post"><button>Sign in as first</button></form>'
    session["name"] = "first"
    return redirect("/")


@site.get("/")
def home():
    page = '<!doctype html><title>Notes</title><script src="/bothways/client.js"></script>You are signed in.'
    return page if "name" in session else redirect("/login")


@site.route("/api/notes", methods=["GET", "POST"])
def notes():
    if session.get("name") not in NOTES:
        abort(401)
    if request.method == "POST":
        NOTES[session["name"]].append(request.json["text"])
    return NOTES[session["name"]]
