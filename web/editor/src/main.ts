import { openEarly } from "./editor/opening";

openEarly();
void import("./app");
