import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import { colour, useTheme } from "../theme";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

interface Props {
  description: string;
  labels: string[];
  series: { label: string; tone: string; data: (number | null)[] }[];
  format: (value: number) => string;
  stacked?: boolean;
}

export function Bars({ description, labels, series, format, stacked }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  useEffect(() => {
    if (!canvas.current) return;
    Chart.defaults.color = colour("muted");
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const datasets = series.map(({ label, tone, data }) => ({ label, data, backgroundColor: colour(tone) }));
    const chart = new Chart(canvas.current, {
      type: "bar",
      data: { labels, datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        datasets: { bar: { maxBarThickness: 28, borderRadius: 3 } },
        scales: {
          x: { stacked, grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 8 } },
          y: {
            stacked,
            beginAtZero: true,
            border: { display: false },
            grid: { color: colour("line") },
            ticks: { maxTicksLimit: 5, callback: (value) => format(Number(value)) },
          },
        },
        plugins: {
          legend: { align: "end", labels: { boxWidth: 10, boxHeight: 10 } },
          tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${format(Number(item.raw))}` } },
        },
      },
    });
    return () => chart.destroy();
  }, [JSON.stringify([labels, series]), theme]);
  return (
    <div class="bars">
      <canvas ref={canvas} role="img" aria-label={description} />
    </div>
  );
}
