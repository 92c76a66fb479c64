import {
  Files,
  Folder,
  type LucideIcon,
  PencilLine,
  Plus,
  Share2,
  Trash2,
  UserCog,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { User } from "../account/session";
import { api, type LiveResult } from "../api";
import { askName } from "../ui/dialogs";
import { IconButton } from "../ui/IconButton";
import { projectPath, type Team } from "./teams";

export function Sidebar({ user, teams }: { user: User; teams: LiveResult<Team[]> }): ReactNode {
  const createTeam = (): void =>
    askName("New team", "Create", "", async (name) => {
      const { id } = await api.post("/teams", { body: { name } });
      await teams.refresh();
      navigate(`/teams/${id}`);
    });
  return (
    <nav aria-label="Places">
      <Place href="/" icon={Files} name="All files" />
      <Place href="/drafts" icon={PencilLine} name="Drafts" />
      <Place href="/shared" icon={Share2} name="Shared with me" />
      <Place href="/trash" icon={Trash2} name="Trash" />
      {user.admin && <Place href="/people" icon={UserCog} name="People" />}
      <div className="group">
        <h2>Teams</h2>
        <IconButton icon={Plus} label="New team" onClick={createTeam} />
      </div>
      <ul>
        {teams.value?.map(({ id, name, projects }) => (
          <li key={id}>
            <Place href={`/teams/${id}`} icon={Users} name={name} />
            <ul className="inner">
              {projects.map((project) => (
                <li key={project.id}>
                  <Place href={projectPath(project)} icon={Folder} name={project.name} />
                </li>
              ))}
            </ul>
          </li>
        ))}
      </ul>
    </nav>
  );
}

function Place({ href, icon: Icon, name }: { href: string; icon: LucideIcon; name: string }): ReactNode {
  const [path] = useLocation();
  const here = path === href || path.startsWith(`${href}/`);
  return (
    <Link href={href} aria-current={here ? "page" : undefined}>
      <Icon />
      <span>{name}</span>
    </Link>
  );
}
