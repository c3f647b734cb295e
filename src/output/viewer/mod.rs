//! Pages that work offline, each in one HTML file. Their sources are in `viewer/`.

mod chain;
mod pictures;
mod result;

pub use chain::{graph_page, pair_page};
pub use result::{is_result_page, result_page};

use serde_json::Value;

const SHARED_MODULES: [&str; 4] = [
    include_str!("../../../viewer/recording.js"),
    include_str!("../../../viewer/canvas.js"),
    include_str!("../../../viewer/controls.js"),
    include_str!("../../../viewer/grid-picture.js"),
];

fn page(template: &str, modules: &[&str], data: &Value) -> String {
    // Without a `<`, no name can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    // The modules become one, so they need no imports.
    let lines = SHARED_MODULES.iter().chain(modules).flat_map(|module| module.lines());
    template
        .replace("/*STYLE*/", include_str!("../../../viewer/style.css"))
        .replace(
            "/*SCRIPT*/",
            &lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n"),
        )
        .replace("/*DATA*/", &data)
}
