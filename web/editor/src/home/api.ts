import { ArtelError } from "@artel/client";
import { asFields, asString } from "../document/values";

export interface FileSummary {
  id: string;
  name: string;
  updatedAt?: string | number;
}

export interface Imported {
  id: string;
  warnings: string[];
}

async function request<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetch(`/api/v1${path}`, init).catch((cause: unknown) => {
    throw new ArtelError("network", "the server cannot be reached", { cause });
  });
  if (response.ok) return response.json();
  const { code, detail, title } = asFields(await response.json().catch(() => undefined));
  const message = asString(detail) || asString(title) || `the server answered with status ${response.status}`;
  throw new ArtelError(asString(code, "http"), message, { status: response.status });
}

export function listFiles(after?: string): Promise<{ items: FileSummary[]; next?: string | null }> {
  return request(after ? `/files?${new URLSearchParams({ after })}` : "/files");
}

export function createFile(name: string): Promise<{ id: string }> {
  const headers = { "content-type": "application/json" };
  return request("/files", { method: "POST", headers, body: JSON.stringify({ name }) });
}

export function importFile(file: File, name: string): Promise<Imported> {
  const headers = { "content-type": "application/octet-stream" };
  return request(`/imports?${new URLSearchParams({ name })}`, { method: "POST", headers, body: file });
}
