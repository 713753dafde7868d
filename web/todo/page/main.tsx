import "../todo";
import "./page.css";
