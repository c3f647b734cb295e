//! What a command answers.

use crate::experiment::{Record, Report};
use crate::{output, store};
use serde_json::Value;

/// The answer of any command, in all of its forms.
pub struct Reply(pub(super) Content);

pub(super) enum Content {
    /// Without a report, too few chains are complete. `is_cut_short` means that its files were not written.
    Experiment {
        record: Box<Record>,
        report: Option<Report>,
        is_cut_short: bool,
    },
    Plain {
        json: Value,
        text: String,
    },
}

impl Reply {
    pub(crate) fn plain(json: Value, text: String) -> Self {
        Self(Content::Plain { json, text })
    }

    /// What `--json` prints.
    pub fn json(&self) -> Value {
        match &self.0 {
            Content::Experiment { record, report, is_cut_short } => {
                let mut object = output::to_json(record, report.as_ref());
                if *is_cut_short {
                    object["complete"] = false.into();
                }
                object
            }
            Content::Plain { json, .. } => json.clone(),
        }
    }

    /// What is printed without it.
    pub fn text(&self) -> String {
        self.spelled_text(&output::text::with_flags)
    }

    /// The same, where `spell` rewrites the parameters in each sentence, as with [`respell`](crate::respell).
    pub fn spelled_text(&self, spell: &dyn Fn(&str) -> String) -> String {
        match &self.0 {
            Content::Experiment { record, report: Some(report), .. } => {
                output::spelled_summary(record, report, spell)
            }
            Content::Experiment { .. } => "There is no answer yet, as too few chains are complete.".into(),
            Content::Plain { text, .. } => text.clone(),
        }
    }

    /// The bytes that `result.json` would have, if the command is an experiment.
    pub fn stored(&self) -> Option<Vec<u8>> {
        let Content::Experiment { record, .. } = &self.0 else { return None };
        store::encode(&record.request, &record.job, &record.progress).ok()
    }

    /// The report, if the command is an experiment and has an answer.
    pub fn report(&self) -> Option<&Report> {
        if let Content::Experiment { report, .. } = &self.0 { report.as_ref() } else { None }
    }
}
