import type { Schemas } from "@artel/client/api";
import { api, byName, type LiveResult, useLive } from "../api";

export type Project = Schemas["Project"];
export type Team = Schemas["Team"] & { projects: Project[] };

export function useTeams(wanted = true): LiveResult<Team[]> {
  return useLive(wanted ? "teams" : undefined, async (signal) => {
    const teams = await api.all("/teams", { signal });
    const complete = async (team: Schemas["Team"]): Promise<Team> => {
      const projects = await api
        .all("/teams/{id}/projects", { id: team.id, signal })
        .catch((cause: unknown) => {
          // A team that was left just now must not count as a denial of the whole list.
          throw new Error("the teams have changed", { cause });
        });
      return { ...team, projects: projects.sort(byName) };
    };
    return (await Promise.all(teams.map(complete))).sort(byName);
  });
}

export function canAddTo({ role }: Team): boolean {
  return role === "edit" || role === "admin";
}

export function projectPath({ id }: Project): string {
  return `/projects/${id}`;
}
