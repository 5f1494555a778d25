//! The review queue: its order, and the forms that come back from it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::fields::Fields;
use super::routes::{Done, INBOX, INTEGRATION, REVIEW, Visit};
use super::said::Said;
use super::{answers, list, question};
use crate::error::Result;
use crate::parallel::locked;
use crate::phrase::counted;
use crate::project::Project;
use crate::provenance::finding::{Finding, Rule};
use crate::recall::catalog::catalog;
use crate::render::site::Site;
use crate::render::{clipped, groups};
use crate::workflow::integration::desk::{self, Desk};
use crate::workflow::queue::{self, Answer, HeldUp, Outcome, Uncommitted};

/// Stands for the list, in the place of a question's name.
pub const ALL: &str = "all";

#[derive(Default)]
pub struct Queue {
    /// The page that it is answered on.
    pub path: &'static str,
    /// What an agent did, what is due, and what was put off. A link has the number of the change that hit it.
    pub questions: Vec<(Option<usize>, Finding)>,
    /// The errors that no answer mends.
    pub faults: Vec<Finding>,
    pub drafts: Vec<HeldUp>,
    pub uncommitted: Option<Uncommitted>,
}

pub fn is_put_off(finding: &Finding) -> bool {
    finding.rule() == Rule::CascadeDeferred
}

pub fn href(path: &str, finding: &Finding) -> String {
    format!("{path}?item={}", queue::name(finding))
}

impl Queue {
    fn of(path: &'static str, findings: Vec<Finding>) -> Self {
        let (asked, faults): (Vec<_>, _) = findings.into_iter().partition(queue::is_question);
        let (deeds, links): (Vec<_>, Vec<_>) = asked.into_iter().partition(Finding::is_unconfirmed);
        let mut questions: Vec<_> = deeds.into_iter().map(|finding| (None, finding)).collect();
        for (change, mut group) in groups::gather(&links).into_iter().enumerate() {
            group.hits.sort_by_key(|hit| Reverse(hit.explanation.in_doubt));
            questions.extend(group.hits.iter().map(|hit| (Some(change), hit.finding.clone())));
        }
        questions.sort_by_key(|(_, finding)| is_put_off(finding));
        // What an agent put off is asked once.
        let mut seen = HashSet::new();
        questions.retain(|(_, finding)| seen.insert(queue::name(finding)));
        Self { path, questions, faults, ..Self::default() }
    }

    /// The entry of the menu that it belongs to.
    pub fn tab(&self) -> &'static str {
        if self.path == REVIEW { REVIEW } else { INBOX }
    }

    /// The question for a page: the one whose form was refused, the one that is named, or the first.
    fn chosen(&self, visit: &Visit<'_>) -> Option<usize> {
        let position = |fits: &dyn Fn(&Finding) -> bool| self.questions.iter().position(|(_, finding)| fits(finding));
        let (fields, item) = (visit.fields, visit.fields.get("item"));
        if visit.said.is_refusal {
            return position(&|finding| fields.is_about(&queue::name(finding)));
        }
        let is_named =
            |it: &Finding| queue::name(it) == item || it.entry.as_ref().is_some_and(|id| id.as_str() == item);
        position(&is_named).or_else(|| position(&|finding| item != ALL && !is_put_off(finding)))
    }

    fn render(&self, visit: &Visit<'_>, site: Site<'_>) -> String {
        let asked = self.chosen(visit).and_then(|at| question::page(visit, site, self, at));
        asked.unwrap_or_else(|| list::page(visit, site, self))
    }
}

pub fn page(visit: &Visit<'_>) -> Result<String> {
    let Visit { server, project, .. } = visit;
    let queue = server.queue.or(project, REVIEW, || {
        // An interrupted run's note must not pass for an answer.
        let lock = (!server.live.is_read_only).then(|| project.lock()).transpose()?;
        let queue = Queue::of(REVIEW, queue::owed(project, &mut locked(&server.baseline))?);
        let uncommitted = queue::uncommitted(project)?;
        drop(lock);
        let drafts = if server.live.is_read_only { Vec::new() } else { queue::held_up(project)? };
        Ok(Arc::new(Queue { drafts, uncommitted, ..queue }))
    })?;
    let snapshot = project.view(None)?;
    Ok(queue.render(visit, visit.site(&catalog(&snapshot))))
}

pub fn in_integration(visit: &Visit<'_>) -> Result<String> {
    let Desk { state, items, open } = super::inbox::desk(visit)?;
    let deeds = open.into_iter().flat_map(|open| open.errors).filter(Finding::is_unconfirmed);
    let queue = Queue::of(INTEGRATION, deeds.chain(items.into_iter().filter_map(|item| item.owed)).collect());
    Ok(queue.render(visit, visit.site(&catalog(&state))))
}

fn answered(
    fields: &Fields,
    path: &str,
    write: impl FnOnce(&Answer) -> Result<Outcome<Vec<Finding>>>,
) -> Result<Outcome<Done>> {
    let (choice, answer) = answers::read(fields)?;
    Ok(write(&answer)?.map(|asked| {
        let title = asked.first().and_then(|it| it.explanation.as_ref()).filter(|it| !it.title.is_empty());
        let title = title.map_or_else(|| "That".to_owned(), |it| format!("“{}”", clipped(&it.title, 100)));
        let more =
            (asked.len() > 1).then(|| format!(" The same went for {}.", counted(asked.len() - 1, "other", "others")));
        let said = Said::done(format!("{title} {}.{}", choice.outcome, more.unwrap_or_default()), fields.get("seen"));
        Done { said, next: format!("{path}?item={}", utf8_percent_encode(fields.get("next"), NON_ALPHANUMERIC)) }
    }))
}

pub fn receive(project: &Project, fields: &Fields) -> Result<Outcome<Done>> {
    let seen = fields.get("seen");
    Ok(match fields.get("do") {
        "commit" => queue::commit(project, seen, fields.get("message"))?.map(|commit| {
            let name = commit.map(|id| format!(" as {}", id.to_hex_with_len(7))).unwrap_or_default();
            Done { said: Said::done(format!("Committed{name}."), "commit"), next: format!("{REVIEW}?item={ALL}") }
        }),
        "take-in" => queue::take_in(project, seen)?
            .map(|_| Done { said: Said::done("The draft was taken in.".to_owned(), ""), next: REVIEW.to_owned() }),
        _ => answered(fields, REVIEW, |answer| queue::answer(project, answer))?,
    })
}

pub fn receive_in_integration(project: &Project, fields: &Fields) -> Result<Outcome<Done>> {
    answered(fields, INTEGRATION, |answer| desk::answer(project, answer))
}
