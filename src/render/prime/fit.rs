//! Fits pieces of text into a budget. Each piece has forms of growing length, and may be left out.

/// UTF-16 units, which is how agents count, and never fewer than the characters.
pub fn size(text: &str) -> usize {
    text.encode_utf16().count()
}

struct Piece {
    section: usize,
    /// Empty while it is left out.
    text: String,
}

pub struct Sheet {
    room: usize,
    headings: Vec<String>,
    is_open: Vec<bool>,
    pieces: Vec<Piece>,
}

impl Sheet {
    pub fn new(room: usize) -> Self {
        Self { room, headings: Vec::new(), is_open: Vec::new(), pieces: Vec::new() }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    /// Sections appear in the order in which they are made, and only if they hold something.
    pub fn section(&mut self, title: &str) -> usize {
        self.headings.push(if title.is_empty() { String::new() } else { format!("\n## {title}\n") });
        self.is_open.push(false);
        self.headings.len() - 1
    }

    pub fn piece(&mut self, section: usize) -> usize {
        self.pieces.push(Piece { section, text: String::new() });
        self.pieces.len() - 1
    }

    /// Gives a piece a longer form, if there is room. Says whether it now has that form.
    pub fn offer(&mut self, piece: usize, text: &str) -> bool {
        let piece = &mut self.pieces[piece];
        let heading = if self.is_open[piece.section] { 0 } else { size(&self.headings[piece.section]) };
        let (old, new) = (size(&piece.text), size(text));
        if new >= old && new > 0 && new - old + heading <= self.room {
            self.room -= new - old + heading;
            self.is_open[piece.section] = true;
            text.clone_into(&mut piece.text);
        }
        piece.text == text
    }

    pub fn holds(&self, piece: usize) -> &str {
        &self.pieces[piece].text
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for (section, heading) in self.headings.iter().enumerate().filter(|(at, _)| self.is_open[*at]) {
            out.push_str(heading);
            out.extend(self.pieces.iter().filter(|piece| piece.section == section).map(|piece| piece.text.as_str()));
        }
        out
    }
}
