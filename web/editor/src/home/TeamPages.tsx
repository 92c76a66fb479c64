import { Folder, FolderPlus, Users } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { User } from "../account/session";
import { api } from "../api";
import { askIfSure, askName } from "../ui/dialogs";
import { Menu } from "../ui/Menu";
import { FileBrowser } from "./FileBrowser";
import { canAddTo, type Project, projectPath, type Team } from "./teams";

interface TeamPageProps {
  team: Team;
  me: User;
  onChanged(): Promise<void>;
}

export function TeamPage({ team, me, onChanged }: TeamPageProps): ReactNode {
  const { id, name, role, projects } = team;
  const createProject = (): void =>
    askName("New project", "Create", "", async (next) => {
      const project = await api.post("/teams/{id}/projects", { id, body: { name: next } });
      await onChanged();
      navigate(projectPath(project));
    });
  const rename = (): void =>
    askName("Rename team", "Rename", name, (next) => api.patch("/teams/{id}", { id, body: { name: next } }));
  const leave = (): void =>
    askIfSure("Leave this team?", "Leave", `You lose the access that “${name}” gives you.`, async () => {
      await api.delete("/teams/{id}/members/{user}", { id, user: me.id });
      navigate("/");
    });
  const remove = (): void =>
    askIfSure(
      "Delete this team?",
      "Delete",
      `“${name}” must have no files, in the trash either.`,
      async () => {
        await api.delete("/teams/{id}", { id });
        navigate("/");
      },
    );
  const items = [
    role === "admin" && { label: "Rename…", run: rename },
    { label: "Leave…", run: leave },
    role === "admin" && { label: "Delete…", run: remove },
  ];
  const actions = (
    <>
      <Menu label="Team actions" items={items} />
      <Link href={`/teams/${id}/members`} className="button">
        <Users /> Members
      </Link>
      {canAddTo(team) && (
        <button type="button" className="button primary" onClick={createProject}>
          <FolderPlus /> New project
        </button>
      )}
    </>
  );
  return (
    <FileBrowser
      title={name}
      filter={{ team: id }}
      actions={actions}
      empty={{ icon: Folder, title: "No files yet", text: "A team's files live in its projects." }}
    >
      <ul className="projects" aria-label="Projects">
        {projects.map((project) => (
          <li key={project.id}>
            <Link href={projectPath(project)} className="button">
              <Folder /> <span>{project.name}</span>
            </Link>
          </li>
        ))}
      </ul>
    </FileBrowser>
  );
}

export function ProjectPage({ team, project: { id, name } }: { team: Team; project: Project }): ReactNode {
  const editable = canAddTo(team);
  const rename = (): void =>
    askName("Rename project", "Rename", name, (next) =>
      api.patch("/projects/{id}", { id, body: { name: next } }),
    );
  const remove = (): void =>
    askIfSure(
      "Delete this project?",
      "Delete",
      `“${name}” must have no files, in the trash either.`,
      async () => {
        await api.delete("/projects/{id}", { id });
        navigate(`/teams/${team.id}`);
      },
    );
  const items = [
    editable && { label: "Rename…", run: rename },
    editable && { label: "Delete…", run: remove },
  ];
  return (
    <FileBrowser
      title={name}
      parent={<TeamLink team={team} />}
      filter={{ project: id }}
      addTo={editable ? id : undefined}
      actions={<Menu label="Project actions" items={items} />}
    />
  );
}

export function TeamLink({ team }: { team: Team }): ReactNode {
  return (
    <>
      <Link href={`/teams/${team.id}`} className="parent">
        {team.name}
      </Link>
      <span className="parent" aria-hidden>
        /
      </span>
    </>
  );
}
