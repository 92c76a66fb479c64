import "./files.css";
import "./home.css";
import { FileQuestionMark, Trash2, Users } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, Route, Switch } from "wouter";
import { AccountMenu } from "../account/AccountMenu";
import { People } from "../account/People";
import { Settings } from "../account/Settings";
import { needsSetUp, SetUpPrompt } from "../account/SetUp";
import { hasAccount, type User } from "../account/session";
import { UnsentReminder } from "../account/unsent";
import { Inbox } from "../comments/Inbox";
import { HomeLink } from "../ui/Splash";
import { Empty } from "./Empty";
import { FileBrowser, GuestFiles } from "./FileBrowser";
import { Imports } from "./Imports";
import { Page } from "./Page";
import { SearchBox, SearchResults } from "./Search";
import { Sidebar } from "./Sidebar";
import { addStarterOnce } from "./starter";
import { TeamMembers } from "./TeamMembers";
import { ProjectPage, TeamPage } from "./TeamPages";
import { type Team, useTeams } from "./teams";

/** Everything outside a file. */
export function Home({ user }: { user: User }): ReactNode {
  const account = hasAccount(user);
  const teams = useTeams(account);
  const firstRun = needsSetUp(user);
  useEffect(() => {
    if (firstRun) void addStarterOnce(user.id);
  }, [firstRun, user.id]);
  const found = (page: ReactNode): ReactNode => page ?? (teams.status === "loading" ? null : <Missing />);
  const withTeam = (id: string, page: (team: Team) => ReactNode): ReactNode =>
    found(teams.value?.filter((team) => team.id === id).map(page)[0]);
  const withProject = (id: string): ReactNode => {
    const team = teams.value?.find(({ projects }) => projects.some((project) => project.id === id));
    const project = team?.projects.find((each) => each.id === id);
    return found(team && project && <ProjectPage key={id} team={team} project={project} />);
  };
  return (
    <div className="home">
      <header>
        <Link href="/" className="brand">
          <img src="/icon.svg" alt="" width={28} height={28} />
          <strong>Artel</strong>
        </Link>
        {account && <SearchBox />}
        <Inbox />
        <AccountMenu user={user} />
      </header>
      {account && <Sidebar user={user} teams={teams} />}
      <main>
        {firstRun && <SetUpPrompt />}
        <UnsentReminder user={user.id} />
        <Imports />
        <Switch>
          <Route path="/account">
            <Settings user={user} />
          </Route>
          {!account && (
            <Route>
              <GuestFiles />
            </Route>
          )}
          <Route path="/">
            <FileBrowser key="all" title="Files" filter={{}} addTo={null} />
          </Route>
          <Route path="/search">
            <SearchResults />
          </Route>
          <Route path="/drafts">
            <FileBrowser key="drafts" title="Drafts" filter={{ owner: user.id }} addTo={null} />
          </Route>
          <Route path="/shared">
            <FileBrowser
              key="shared"
              title="Shared with me"
              filter={{ shared: true }}
              empty={{
                icon: Users,
                title: "Nothing has been shared with you yet",
                text: "Files that others invite you to show here.",
              }}
            />
          </Route>
          <Route path="/trash">
            <FileBrowser
              key="trash"
              title="Trash"
              filter={{ trashed: true }}
              empty={{
                icon: Trash2,
                title: "The trash is empty",
                text: "Files that are moved here can be restored.",
              }}
            />
          </Route>
          <Route path="/teams/:id">
            {({ id }) =>
              withTeam(id, (team) => <TeamPage key={id} team={team} me={user} onChanged={teams.refresh} />)
            }
          </Route>
          <Route path="/teams/:id/members">
            {({ id }) => withTeam(id, (team) => <TeamMembers key={id} team={team} />)}
          </Route>
          <Route path="/projects/:id">{({ id }) => withProject(id)}</Route>
          <Route path="/people">{user.admin ? <People me={user} /> : <Missing />}</Route>
          <Route>
            <Missing />
          </Route>
        </Switch>
      </main>
    </div>
  );
}

function Missing(): ReactNode {
  return (
    <Page title="There is no such page">
      <Empty
        icon={FileQuestionMark}
        title="Nothing to show here"
        text="It does not exist, you have no access to it, or the server cannot be reached."
      >
        <HomeLink />
      </Empty>
    </Page>
  );
}
