//! The kinds of caller, and the file that each is tried on.

use artel_meta::{Level, TeamRole};
use serde_json::{Value, json};

use crate::{
    harness::{CARD_FIG, Client, Server, User, code_of, eventually, text},
    history::{branch, name_version},
    media::woff2,
};

#[derive(Debug, Clone, Copy)]
pub enum Way {
    Nobody,
    WrongKey,
    Stranger,
    GuestOfAnotherFile,
    GrantForAnotherFile,
    Owner,
    Admin,
    AdminKey,
    Member(&'static str),
    Team(&'static str),
    Link(&'static str),
    Guest(&'static str),
    Grant(&'static str),
    RemovedMember,
    RemovedFromTeam,
    WithdrawnLink,
    WithdrawnGrant,
    DeletedKey,
    SignedOut,
    Deactivated,
}

impl Way {
    pub fn all() -> Vec<Way> {
        use Way::*;
        let mut all = vec![Nobody, WrongKey, Stranger, GuestOfAnotherFile, GrantForAnotherFile];
        all.extend([Owner, Admin, AdminKey, Team("admin")]);
        for role in ["view", "comment", "edit"] {
            all.extend([Member(role), Team(role), Link(role), Guest(role), Grant(role)]);
        }
        all.extend([
            RemovedMember,
            RemovedFromTeam,
            WithdrawnLink,
            WithdrawnGrant,
            DeletedKey,
            SignedOut,
            Deactivated,
        ]);
        all
    }
}

/// Someone, and what they should be allowed.
pub struct Caller {
    pub client: Client,
    /// What the open route gave them, before any revoke. For those who never could open the file,
    /// the best that they can get.
    pub opened: Value,
    pub signed_in: bool,
    pub has_ended_key: bool,
    pub account: bool,
    pub admin: bool,
    pub level: Option<Level>,
    pub team: Option<TeamRole>,
}

/// A team's file, with an image, a link, and a thread by `other`.
pub struct World {
    pub file: String,
    team: String,
    project: String,
    other: User,
    link: String,
    thread: Value,
    reply: String,
    image: String,
    version: String,
    branch: String,
}

impl World {
    pub async fn new(server: &Server) -> World {
        let (admin, other) = (&server.admin, server.user("Other").await);
        let (team, project) = admin.new_project().await;
        let file =
            admin.upload(&format!("/imports?project={project}"), std::fs::read(CARD_FIG).unwrap()).await.id();
        // So that the journal has something to fetch, and the project a file whatever becomes of this one.
        admin.change(&file, json!([{"op": "set", "id": "0:1", "props": {"name": "Page"}}])).await.ok();
        admin.post("/files", json!({"name": "Stays", "project": project})).await.ok();
        admin.give(&format!("files/{file}"), &other.id, "comment").await;
        admin.upload(&format!("/teams/{team}/fonts?family=Own"), woff2()).await.ok();
        let thread = other.comment(&file, "First", &[]).await.ok();
        let replies = format!("/files/{file}/threads/{}/comments", text(&thread["id"]));
        let reply = other.post(&replies, json!({"body": "Second"})).await.id();
        let objects = json!(admin.objects(&file).await).to_string();
        let image =
            objects.split('"').find(|word| word.parse::<artel_document::Hash>().is_ok()).unwrap().into();
        let link = text(&admin.link(&file, "view").await["id"]);
        let (version, branch) = (name_version(admin, &file, "One").await, branch(admin, &file).await);
        World { version, branch, file, team, project, other, link, thread, reply, image }
    }

    pub fn ids(&self) -> Vec<(&'static str, String)> {
        vec![
            ("{file}", self.file.clone()),
            ("{version}", self.version.clone()),
            ("{branch}", self.branch.clone()),
            ("{team}", self.team.clone()),
            ("{project}", self.project.clone()),
            ("{user}", self.other.id.clone()),
            ("{key}", self.other.key_id.clone()),
            ("{link}", self.link.clone()),
            ("{thread}", text(&self.thread["id"])),
            ("{comment}", text(&self.thread["comments"][0]["id"])),
            ("{reply}", self.reply.clone()),
            ("{edge}", "2048".into()),
            ("{font}", artel_document::Hash::of(&woff2()).to_string()),
            ("{image}", self.image.clone()),
        ]
    }

    pub async fn caller(&self, server: &Server, way: Way) -> Caller {
        let (admin, file, user) = (&server.admin, &self.file, server.user("Caller").await);
        let (in_file, in_team) = (format!("files/{file}"), format!("teams/{}", self.team));
        let mut caller = Caller {
            client: user.client.clone(),
            opened: json!({"token": "made.up.token", "signature": "made.up.signature"}),
            signed_in: true,
            has_ended_key: matches!(
                way,
                Way::WrongKey | Way::WithdrawnGrant | Way::DeletedKey | Way::Deactivated
            ),
            account: true,
            admin: matches!(way, Way::Admin | Way::AdminKey),
            level: None,
            team: None,
        };
        let level = |role, editor| match role {
            "view" => Some(Level::View),
            "comment" => Some(Level::Comment),
            _ => Some(editor),
        };
        let mut link = Value::Null;
        match way {
            Way::Nobody => (caller.client, caller.signed_in) = (server.nobody(), false),
            Way::WrongKey => (caller.client, caller.signed_in) = (admin.with_bearer("wrong"), false),
            Way::Stranger => {
                caller.opened["signature"] = user.open(&user.new_file().await).await.ok()["signature"].take()
            }
            Way::GuestOfAnotherFile => {
                let link = admin.link(&admin.new_file().await, "edit").await;
                (caller.client, caller.account) = (server.guest(&link, "Guest").await, false);
            }
            Way::GrantForAnotherFile => {
                (caller.client, caller.account) = (admin.grant(&admin.new_file().await, "edit").await, false);
            }
            Way::Owner => {
                admin.give(&in_team, &user.id, "edit").await;
                user.post(&format!("/{in_file}/move"), json!({"project": null})).await.ok();
                admin.delete(&format!("/{in_team}/members/{}", user.id)).await.ok();
                caller.level = Some(Level::Manage);
            }
            Way::Admin | Way::AdminKey => {
                admin.patch(&format!("/users/{}", user.id), json!({"admin": true})).await.ok();
                caller.client =
                    if let Way::Admin = way { server.browser_of(&user).await } else { admin.clone() };
                (caller.level, caller.team) = (Some(Level::Manage), Some(TeamRole::Admin));
            }
            Way::Member(role) => {
                admin.give(&in_file, &user.id, role).await;
                caller.level = level(role, Level::Share);
            }
            Way::Team(role) => {
                admin.give(&in_team, &user.id, role).await;
                (caller.level, caller.team) =
                    (level(role, Level::Manage), serde_json::from_value(json!(role)).unwrap());
            }
            Way::Link(role) => {
                user.post("/auth/link", json!({"code": code_of(&admin.link(file, role).await)})).await.ok();
                caller.level = level(role, Level::Edit);
            }
            Way::Guest(role) => {
                caller.client = server.guest(&admin.link(file, role).await, "Guest").await;
                (caller.level, caller.account) = (level(role, Level::Edit), false);
            }
            Way::Grant(role) => {
                caller.client = admin.grant(file, role).await;
                (caller.level, caller.account) = (level(role, Level::Edit), false);
            }
            Way::RemovedMember | Way::DeletedKey | Way::Deactivated => {
                admin.give(&in_file, &user.id, "edit").await
            }
            Way::RemovedFromTeam => admin.give(&in_team, &user.id, "admin").await,
            Way::WithdrawnLink => {
                link = admin.link(file, "edit").await;
                (caller.client, caller.account) = (server.guest(&link, "Guest").await, false);
            }
            Way::WithdrawnGrant => caller.client = admin.grant(file, "edit").await,
            Way::SignedOut => {
                admin.give(&in_file, &user.id, "edit").await;
                caller.client = server.browser_of(&user).await;
            }
        }
        let opened = caller.client.open(file).await;
        if opened.status == 200 {
            caller.opened = opened.body;
        }
        let revoked = match way {
            Way::RemovedMember => admin.delete(&format!("/{in_file}/members/{}", user.id)).await,
            Way::RemovedFromTeam => admin.delete(&format!("/{in_team}/members/{}", user.id)).await,
            Way::WithdrawnLink => admin.delete(&format!("/{in_file}/links/{}", text(&link["id"]))).await,
            Way::WithdrawnGrant => admin.delete(&format!("/{in_file}/grants/app-user")).await,
            Way::DeletedKey => admin.delete(&format!("/users/{}/keys/{}", user.id, user.key_id)).await,
            Way::SignedOut => caller.client.post("/auth/sign-out", json!({})).await,
            Way::Deactivated => admin.patch(&format!("/users/{}", user.id), json!({"active": false})).await,
            _ => return caller,
        };
        revoked.ok();
        caller.signed_in = matches!(way, Way::RemovedMember | Way::RemovedFromTeam | Way::WithdrawnLink);
        let image = format!("assets/{}", self.image);
        eventually("the revoke to be felt", async || {
            (admin.blob(&caller.opened, &image).await.status == 403).then_some(())
        })
        .await;
        caller
    }
}
