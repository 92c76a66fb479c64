// This file is kept tiny, so that the server is asked for the file before any other code has arrived.
import { askEarly } from "./headStart";

askEarly();
void import("./editor/opening");
void import("./app");
