//! What every command is given: where it runs, and how it answers.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::Value;

use crate::api;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::render::{self, Page, Tone};
use crate::workflow::Project;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The exit code.
#[derive(Clone, Copy)]
pub enum Outcome {
    Fine = 0,
    Refused = 1,
    Failed = 2,
}

pub struct Context {
    pub dir: PathBuf,
    pub format: Format,
    project: OnceCell<Project>,
}

fn width(size: Option<(terminal_size::Width, terminal_size::Height)>) -> Option<usize> {
    size.map(|(width, _)| width.0.into())
}

impl Context {
    pub fn new(dir: Option<PathBuf>, format: Format) -> Self {
        Self { dir: dir.unwrap_or_else(|| ".".into()), format, project: OnceCell::new() }
    }

    pub fn project(&self) -> Result<&Project> {
        if let Some(project) = self.project.get() {
            return Ok(project);
        }
        let project = Project::new(Repo::open(&self.dir)?);
        Ok(self.project.get_or_init(|| project))
    }

    /// Prints a command's result.
    pub fn answer(&self, ok: bool, json: impl FnOnce() -> Value, text: impl FnOnce(&mut Page)) -> Result<Outcome> {
        // An answer drawn from records that could not all be read would be a guess.
        self.project.get().map_or(Ok(()), |project| project.repo.intact())?;
        match self.format {
            Format::Json => print_json(&api::envelope(ok, json()))?,
            Format::Text => print_page(text)?,
        }
        Ok(if ok { Outcome::Fine } else { Outcome::Refused })
    }

    /// Says something that is no part of the result. JSON has no need of it.
    pub fn remark(&self, text: impl FnOnce(&mut Page)) {
        if self.format != Format::Json {
            to_stderr(text);
        }
    }

    pub fn give_notices(&self) {
        for notice in self.project.get().map(Project::take_notices).unwrap_or_default() {
            to_stderr(|page| _ = page.put(Tone::Wary, "note").text(": ").line(notice));
        }
    }

    pub fn fail(&self, error: Error) -> Outcome {
        // What could not be read is the cause of whatever else went wrong.
        let error = self.project.get().and_then(|project| project.repo.intact().err()).unwrap_or(error);
        if self.format != Format::Json || print_json(&api::error(&error)).is_err() {
            to_stderr(|page| render::findings::error(page, &error));
            if let Some(cascade) = error.refusal.as_ref().and_then(|refusal| refusal.cascade.as_ref()) {
                // The exit code already says that the command failed.
                let _ = print_page(|page| _ = page.block("", Tone::Plain, cascade));
            }
        }
        if error.refusal.is_some() { Outcome::Refused } else { Outcome::Failed }
    }
}

pub fn to_stderr(text: impl FnOnce(&mut Page)) {
    let mut page = Page::new(width(terminal_size::terminal_size_of(io::stderr())));
    text(&mut page);
    // There is nowhere left to report that this failed.
    let _ = anstream::stderr().write_all(page.as_str().as_bytes());
}

fn print_page(text: impl FnOnce(&mut Page)) -> Result<()> {
    let mut page = Page::new(width(terminal_size::terminal_size_of(io::stdout())));
    text(&mut page);
    // Stripping in one go is much quicker than the stream's piece by piece.
    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        return print(io::stdout(), &anstream::adapter::strip_str(page.as_str()).to_string());
    }
    print(anstream::stdout(), page.as_str())
}

fn print_json(value: &Value) -> Result<()> {
    print(io::stdout(), &render::inert_json(value))
}

fn print(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::caused("write the result", &error)),
        _ => Ok(()),
    }
}
