import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Drawing, Point } from "../layout";

const MARGIN = 28;
/** Below this, text cannot be read, and only the states show. */
const FAR_SCALE = 0.3;

/** A drawing that can be dragged and zoomed. It fits the frame until the user moves it. */
export function Canvas({ drawing, children }: { drawing: Drawing; children: ComponentChildren }) {
  const frame = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  const [moved, setMoved] = useState<Point & { scale: number; drawing: Drawing }>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const fitting = Math.min(
    (size.width - 2 * MARGIN) / drawing.width,
    (size.height - 2 * MARGIN) / drawing.height,
    1,
  );
  const view =
    moved?.drawing === drawing
      ? moved
      : {
          x: (size.width - drawing.width * fitting) / 2,
          y: (size.height - drawing.height * fitting) / 2,
          scale: fitting,
          drawing,
        };
  const zoom = (factor: number, at: Point = { x: size.width / 2, y: size.height / 2 }) => {
    const scale = Math.min(Math.max(view.scale * factor, fitting / 2), 2);
    const ratio = scale / view.scale;
    setMoved({ x: at.x - (at.x - view.x) * ratio, y: at.y - (at.y - view.y) * ratio, scale, drawing });
  };
  return (
    <div
      class="canvas"
      ref={frame}
      onWheel={(event) => {
        event.preventDefault();
        const box = event.currentTarget.getBoundingClientRect();
        zoom(Math.exp(-event.deltaY / 400), { x: event.clientX - box.left, y: event.clientY - box.top });
      }}
      onPointerMove={({ buttons, movementX, movementY }) =>
        buttons === 1 && setMoved({ ...view, x: view.x + movementX, y: view.y + movementY })
      }
    >
      {size.width > 0 && (
        <div
          class={view.scale < FAR_SCALE ? "sheet far" : "sheet"}
          style={{ transform: `translate(${view.x}px, ${view.y}px) scale(${view.scale})` }}
        >
          {children}
        </div>
      )}
      <span class="choice zoom">
        <button aria-label="Zoom out" onClick={() => zoom(1 / 1.5)}>
          −
        </button>
        <button onClick={() => setMoved(undefined)}>Fit</button>
        <button aria-label="Zoom in" onClick={() => zoom(1.5)}>
          +
        </button>
      </span>
    </div>
  );
}
