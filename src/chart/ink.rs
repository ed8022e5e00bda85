//! Chart colours, named by purpose. Exports use these values; the page's theme replaces them.

use plotters::style::RGBColor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Paper,
    Work,
    Waste,
    Saved,
    Amber,
    Violet,
    Rose,
    Olive,
}

impl Ink {
    pub const ALL: [Self; 11] = [
        Self::Text,
        Self::Muted,
        Self::Grid,
        Self::Paper,
        Self::Work,
        Self::Waste,
        Self::Saved,
        Self::Amber,
        Self::Violet,
        Self::Rose,
        Self::Olive,
    ];

    /// Its value, its style class, and the marker that tells its line apart without colour.
    fn entry(self) -> (u32, &'static str, &'static str) {
        match self {
            Self::Text => (0x1b1e23, "ink-text", "●"),
            Self::Muted => (0x5d646e, "ink-muted", "○"),
            Self::Grid => (0xe4e2dc, "ink-grid", "○"),
            Self::Paper => (0xffffff, "ink-paper", "○"),
            Self::Work => (0x4a6fa5, "ink-work", "●"),
            Self::Waste => (0xd0441c, "ink-waste", "▲"),
            Self::Saved => (0x0b7f68, "ink-saved", "■"),
            Self::Amber => (0xb57500, "ink-amber", "◆"),
            Self::Violet => (0x7b52c4, "ink-violet", "▼"),
            Self::Rose => (0xbf3f7f, "ink-rose", "□"),
            Self::Olive => (0x6b7d1e, "ink-olive", "◇"),
        }
    }

    pub fn color(self) -> RGBColor {
        let [_, red, green, blue] = self.entry().0.to_be_bytes();
        RGBColor(red, green, blue)
    }

    pub fn class(self) -> &'static str {
        self.entry().1
    }

    pub fn marker(self) -> &'static str {
        self.entry().2
    }

    /// Swaps a picture's fixed colours for style classes, which plotters cannot emit.
    pub fn themed(svg: String) -> String {
        Self::ALL.iter().fold(svg, |svg, ink| {
            svg.replace(
                &format!("=\"#{:06X}\"", ink.entry().0),
                &format!("=\"currentColor\" class=\"{}\"", ink.class()),
            )
        })
    }
}
