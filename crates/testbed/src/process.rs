//! A child process that can be stopped, frozen and started again. Dropping it ends it.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

const PATIENCE: Duration = Duration::from_secs(90);
const LOG_LINES: usize = 15;

/// Below the ports that the system gives to outgoing connections, so that a restart finds its port free.
pub(crate) fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| AtomicU32::new(rand::random::<u16>().into()));
    let ports = std::iter::repeat_with(|| 20_000 + (NEXT.fetch_add(1, Ordering::Relaxed) % 12_000) as u16);
    ports.take(12_000).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).expect("a port is free")
}

pub(crate) enum Ready {
    Listens(u16),
    /// It answers this path with 200.
    Answers(u16, &'static str),
    Succeeds(Command),
}

impl Ready {
    fn holds(&mut self) -> std::io::Result<bool> {
        match self {
            Ready::Listens(port) => TcpStream::connect(("127.0.0.1", *port)).map(|_| true),
            Ready::Answers(port, path) => {
                let (mut socket, mut status) = (TcpStream::connect(("127.0.0.1", *port))?, [0; 12]);
                socket.set_read_timeout(Some(Duration::from_secs(5)))?;
                socket
                    .write_all(format!("GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n").as_bytes())?;
                socket.read_exact(&mut status).map(|()| status.ends_with(b"200"))
            }
            Ready::Succeeds(command) => Ok(command.output()?.status.success()),
        }
    }
}

pub struct Process {
    pub name: String,
    command: Command,
    log: PathBuf,
    ready: Ready,
    /// The signal that ends it at once, with any children.
    fatal: &'static str,
    child: Option<Child>,
}

impl Process {
    pub(crate) fn new(
        name: String,
        command: Command,
        log: PathBuf,
        ready: Ready,
        fatal: &'static str,
    ) -> Process {
        Process { name, command, log, ready, fatal, child: None }
    }

    pub fn spawn(&mut self) -> Result<()> {
        ensure!(self.child.is_none(), "{} is running", self.name);
        let log = File::options().create(true).append(true).open(&self.log)?;
        let child = self.command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        self.child = Some(child.with_context(|| format!("cannot start {}", self.name))?);
        Ok(())
    }

    pub fn wait_until_ready(&mut self) -> Result<()> {
        let start = Instant::now();
        while !self.ready.holds().unwrap_or(false) {
            if self.child()?.try_wait()?.is_some() || start.elapsed() > PATIENCE {
                bail!("{} did not start:\n{}", self.name, self.end_of_log());
            }
            sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    pub fn restart(&mut self) -> Result<()> {
        self.spawn()?;
        self.wait_until_ready()
    }

    /// As a crash would.
    pub fn kill(&mut self) -> Result<()> {
        self.end_with(self.fatal).map(drop)
    }

    pub fn terminate(&mut self) -> Result<ExitStatus> {
        self.end_with("TERM")
    }

    pub fn freeze(&mut self) -> Result<()> {
        self.signal("STOP")
    }

    pub fn wake(&mut self) -> Result<()> {
        self.signal("CONT")
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into()
    }

    fn end_of_log(&self) -> String {
        let log = self.log();
        let lines = Vec::from_iter(log.lines());
        lines[lines.len().saturating_sub(LOG_LINES)..].join("\n")
    }

    fn child(&mut self) -> Result<&mut Child> {
        self.child.as_mut().with_context(|| format!("{} is not running", self.name))
    }

    fn end_with(&mut self, signal: &str) -> Result<ExitStatus> {
        self.signal(signal)?;
        let status = self.child()?.wait()?;
        self.child = None;
        Ok(status)
    }

    fn signal(&mut self, signal: &str) -> Result<()> {
        // Once it has been waited for, its id may be another process's.
        if self.child()?.try_wait()?.is_none() {
            let kill = format!("kill -{signal} {}", self.child()?.id());
            ensure!(Command::new("sh").args(["-c", &kill]).status()?.success(), "`{kill}` failed");
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- {}\n{}", self.name, self.end_of_log());
        }
        // It fails if the process is not running.
        let _ = self.kill();
    }
}
